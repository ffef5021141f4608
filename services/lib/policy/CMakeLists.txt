pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(XKBCOMMON REQUIRED IMPORTED_TARGET xkbcommon)
steadyhand_library(policy PUBLIC base keys messages PRIVATE patterns PkgConfig::RE2 PkgConfig::XKBCOMMON)
