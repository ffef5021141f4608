find_package(PNG REQUIRED)
find_library(CIVETWEB civetweb REQUIRED)
steadyhand_tests(desktop_test computer x11 process PNG::PNG ${CIVETWEB})
add_dependencies(desktop_test input-logger)
