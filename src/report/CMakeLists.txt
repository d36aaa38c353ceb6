frusta_library(report PUBLIC frusta::image frusta::record PRIVATE nlohmann_json::nlohmann_json)
frusta_embed(report page.html pieces.html report.css)
