# What several libraries need. A package that only one needs is found in that library's folder.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)

pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Vector code is compiled for AVX-512, AVX2 and the baseline, and chosen when the program starts.
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
target_compile_definitions(PkgConfig::highway INTERFACE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4)")
