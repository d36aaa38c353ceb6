frusta_library(scene PUBLIC frusta::geometry frusta::image frusta::model)
