target_link_libraries(image_test PRIVATE PkgConfig::image_codecs)
