find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)

frusta_library(record PUBLIC frusta::core PRIVATE HDF5::HDF5)
target_compile_definitions(frusta_record PRIVATE FRUSTA_VERSION="${PROJECT_VERSION}")
