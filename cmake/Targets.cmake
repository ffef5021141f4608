# One library a folder. Its .cc files are its sources; main.cc is its program's.

# Adds each direct subfolder of the given folders that has a CMakeLists.txt.
function(steadyhand_add_folders)
  foreach(parent ${ARGN})
    file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
    foreach(list ${lists})
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory(${folder})
    endforeach()
  endforeach()
endfunction()

function(_steadyhand_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^tests")
    target_compile_options(${target} PRIVATE -O0)
  elseif(STEADYHAND_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# steadyhand_library(NAME [PUBLIC libraries...] [PRIVATE libraries...])
function(steadyhand_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(${name} STATIC ${sources})
  _steadyhand_configure(${name})
  target_link_libraries(${name} ${ARGN})
endfunction()

# Builds every program and no test.
add_custom_target(programs)

# steadyhand_program(NAME libraries...)
function(steadyhand_program name)
  add_executable(${name} main.cc)
  _steadyhand_configure(${name})
  target_compile_definitions(${name} PRIVATE STEADYHAND_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(programs ${name})
endfunction()

# steadyhand_tests(NAME libraries...): one executable of all the folder's tests.
function(steadyhand_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  _steadyhand_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(${name} PRIVATE test_support GTest::gmock ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

# Gives TARGET the text of FILE as `std::string_view NAMESPACE::FUNCTION()`, which it declares itself.
function(steadyhand_embed target file namespace function)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include <string_view>
namespace @namespace@ {
std::string_view @function@() { return R"embedded(@text@)embedded"; }
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
