pkg_check_modules(XCB REQUIRED IMPORTED_TARGET
  xcb xcb-damage xcb-shm xcb-xfixes xcb-xkb xcb-xtest xkbcommon xkbcommon-x11)
steadyhand_library(x11 PUBLIC desktop PRIVATE PkgConfig::XCB)
