pkg_check_modules(image_codecs REQUIRED IMPORTED_TARGET GLOBAL libpng libjpeg libwebp libisal)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

frusta_library(image PUBLIC frusta::core glm::glm PRIVATE PkgConfig::image_codecs)
target_include_directories(frusta_image SYSTEM PRIVATE ${STB_INCLUDE_DIR})
