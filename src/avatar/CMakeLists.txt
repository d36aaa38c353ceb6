pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)

frusta_library(avatar PUBLIC frusta::scene PRIVATE PkgConfig::seccomp)
