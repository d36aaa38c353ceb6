frusta_library(avatar PUBLIC frusta::scene)
