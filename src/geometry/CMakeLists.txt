frusta_library(geometry PUBLIC frusta::core glm::glm)
