frusta_library(light PUBLIC frusta::geometry frusta::image PRIVATE PkgConfig::highway)
