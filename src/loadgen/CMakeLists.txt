frusta_library(loadgen PUBLIC frusta::client frusta::record PRIVATE frusta::scene)
