find_package(HDF5 REQUIRED COMPONENTS C)
target_link_libraries(record_test PRIVATE HDF5::HDF5)
