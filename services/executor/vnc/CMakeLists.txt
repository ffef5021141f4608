pkg_check_modules(GVNC REQUIRED IMPORTED_TARGET gvnc-1.0 gio-2.0)
steadyhand_library(vnc PUBLIC desktop PRIVATE process screen PkgConfig::GVNC OpenSSL::SSL)
