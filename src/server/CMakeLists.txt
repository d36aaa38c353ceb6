frusta_library(server PUBLIC frusta::protocol PRIVATE frusta::net)
include(web/files.cmake)
