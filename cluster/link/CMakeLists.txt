frusta_library(link PUBLIC frusta::core PRIVATE MPI::MPI_CXX)
