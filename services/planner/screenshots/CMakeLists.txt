find_package(PNG REQUIRED)
pkg_check_modules(TURBOJPEG REQUIRED IMPORTED_TARGET libturbojpeg)
steadyhand_library(planner_screenshots PUBLIC planner_models image policy
  PRIVATE observation PNG::PNG PkgConfig::TURBOJPEG)
