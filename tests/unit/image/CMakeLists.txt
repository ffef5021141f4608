find_package(PNG REQUIRED)
steadyhand_tests(image_test image PNG::PNG PkgConfig::HIGHWAY)
