find_package(Boost 1.74 REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)

frusta_library(net PUBLIC frusta::core PRIVATE Boost::headers OpenSSL::SSL)
# Beast's time goes to system calls. Optimizing its templates further only makes the build longer.
set_source_files_properties(stream.cpp wire.cpp PROPERTIES COMPILE_OPTIONS -O1)
