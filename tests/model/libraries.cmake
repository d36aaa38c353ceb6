# The tests write their own compressed and FBX files. Imported targets are seen only in the folder that finds them.
find_package(meshoptimizer REQUIRED)
pkg_check_modules(model_writers REQUIRED IMPORTED_TARGET assimp draco)
target_link_libraries(model_test PRIVATE PkgConfig::model_writers meshoptimizer::meshoptimizer
                                         nlohmann_json::nlohmann_json)
