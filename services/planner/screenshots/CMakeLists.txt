find_package(PNG REQUIRED)
pkg_check_modules(TURBOJPEG REQUIRED IMPORTED_TARGET libturbojpeg)
steadyhand_library(planner_screenshots PUBLIC planner_models
  PRIVATE image PNG::PNG PkgConfig::TURBOJPEG)
