frusta_library(codec PUBLIC frusta::core PRIVATE PkgConfig::highway PkgConfig::zstd)
