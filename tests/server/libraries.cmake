target_link_libraries(server_test PRIVATE frusta::net)
