pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(XKBCOMMON REQUIRED IMPORTED_TARGET xkbcommon)
steadyhand_library(browser_page PUBLIC browser_tabs keys PRIVATE PkgConfig::RE2 PkgConfig::XKBCOMMON)
foreach(name Aiming Elements Fields Reading Selecting)
  string(TOLOWER ${name} file)
  steadyhand_embed(browser_page ${CMAKE_CURRENT_SOURCE_DIR}/scripts/${file}.js
                   steadyhand::executor::browser ${name}Script)
endforeach()
