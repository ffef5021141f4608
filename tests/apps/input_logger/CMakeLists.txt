pkg_check_modules(LOGGER_XCB REQUIRED IMPORTED_TARGET xcb xcb-xkb xkbcommon xkbcommon-x11)
steadyhand_library(input_logger PUBLIC base PRIVATE PkgConfig::LOGGER_XCB)
steadyhand_program(input-logger input_logger)
