target_link_libraries(video_test PRIVATE PkgConfig::ffmpeg)
