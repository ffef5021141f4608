find_package(PNG REQUIRED)
pkg_check_modules(TURBOJPEG REQUIRED IMPORTED_TARGET libturbojpeg)
steadyhand_library(observation PUBLIC image policy session
  PRIVATE process PNG::PNG PkgConfig::TURBOJPEG)
target_compile_options(observation PRIVATE -O2)
