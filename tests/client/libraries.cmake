target_link_libraries(client_test PRIVATE frusta::server)
