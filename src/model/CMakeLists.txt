find_package(meshoptimizer REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)

frusta_library(model
  PUBLIC frusta::core frusta::geometry frusta::image glm::glm
  PRIVATE PkgConfig::assimp PkgConfig::draco PkgConfig::highway meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
