find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)

frusta_library(core PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog tomlplusplus::tomlplusplus)
