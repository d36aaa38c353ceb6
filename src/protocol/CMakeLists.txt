frusta_library(protocol PUBLIC frusta::video PRIVATE nlohmann_json::nlohmann_json)
