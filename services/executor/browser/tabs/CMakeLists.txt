pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(browser_tabs PUBLIC cdp secrets session PRIVATE policy PkgConfig::RE2)
