frusta_library(layer PUBLIC frusta::codec frusta::geometry frusta::light PRIVATE PkgConfig::highway)
