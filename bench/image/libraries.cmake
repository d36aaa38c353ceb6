target_link_libraries(image_bench PRIVATE PkgConfig::image_codecs)
