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
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                           -Wno-subobject-linkage)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^tests")
    target_compile_options(${target} PRIVATE -O0)
  elseif(STEADYHAND_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Sets `sources` to what is compiled for this folder's .cc files, main.cc apart.
#
# Most of a file's time goes on the headers of gRPC, protobuf and GoogleTest, so a folder is compiled
# as one unit. CMake's own UNITY_BUILD writes absolute paths, which would keep checkouts from
# sharing ccache's results. A folder opts out with `set(STEADYHAND_UNITY OFF)`.
function(_steadyhand_sources name)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.cc)
  list(FILTER files EXCLUDE REGEX "/main\\.cc$")
  if(STEADYHAND_UNITY)
    list(TRANSFORM files REPLACE "(.+)" "#include \"\\1\"\n")
    string(JOIN "" includes ${files})
    set(files ${CMAKE_CURRENT_BINARY_DIR}/${name}.unity.cc)
    file(CONFIGURE OUTPUT ${files} CONTENT "${includes}")
  else()
    list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)
  endif()
  set(sources ${files} PARENT_SCOPE)
endfunction()

# steadyhand_library(NAME [PUBLIC libraries...] [PRIVATE libraries...])
function(steadyhand_library name)
  _steadyhand_sources(${name})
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
  # Into one folder, since each looks for the others beside itself.
  if(name MATCHES "^steadyhand")
    install(TARGETS ${name})
  endif()
endfunction()

# steadyhand_test_program(NAME libraries...): one executable of all the folder's tests.
function(steadyhand_test_program name)
  _steadyhand_sources(${name})
  add_executable(${name} ${sources})
  _steadyhand_configure(${name})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(${name} PRIVATE test_support GTest::gmock ${ARGN})
endfunction()

# steadyhand_tests(NAME libraries...): the same, and ctest runs them.
function(steadyhand_tests name)
  steadyhand_test_program(${name} ${ARGN})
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
