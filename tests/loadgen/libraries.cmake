target_link_libraries(loadgen_test PRIVATE frusta::server PkgConfig::ffmpeg)
