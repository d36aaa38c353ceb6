target_link_libraries(codec_test PRIVATE PkgConfig::highway)
