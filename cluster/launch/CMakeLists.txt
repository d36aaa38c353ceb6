frusta_library(launch PUBLIC frusta::core)
target_compile_definitions(frusta_launch PRIVATE FRUSTA_MPIEXEC="${MPIEXEC_EXECUTABLE}")
