frusta_library(plan PUBLIC frusta::core)
