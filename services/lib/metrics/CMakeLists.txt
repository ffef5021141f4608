pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core prometheus-cpp-pull)
steadyhand_library(metrics PUBLIC base PRIVATE PkgConfig::PROMETHEUS)
