target_link_libraries(video_bench PRIVATE PkgConfig::ffmpeg)
