pkg_check_modules(HOST_XCB REQUIRED IMPORTED_TARGET xcb)
pkg_check_modules(HOST_XTEST REQUIRED IMPORTED_TARGET xcb-xtest)
steadyhand_tests(desktop_host_test
  host_channel host_client process session PkgConfig::HOST_XCB PkgConfig::HOST_XTEST)
add_dependencies(desktop_host_test steadyhand-desktop-host)
