pkg_check_modules(XKBCOMMON REQUIRED IMPORTED_TARGET xkbcommon)
steadyhand_library(keys PUBLIC base PRIVATE PkgConfig::XKBCOMMON)
