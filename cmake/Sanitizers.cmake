# The builds of `./dev sanitize` and `./dev fuzz`, which need clang. See docs/hardening.md.
set(STEADYHAND_SANITIZER "" CACHE STRING "address (with undefined behaviour), thread, or empty")
if(NOT STEADYHAND_SANITIZER)
  return()
endif()

set(sanitizer_files ${PROJECT_SOURCE_DIR}/tests/sanitizers)
# Instrumented code takes several times as long to optimise as to compile, so most of it is not.
# Debian's Abseil has the names that clang gave before version 18. Warnings are the usual build's.
add_compile_options(-O0 -gline-tables-only -fno-omit-frame-pointer -fclang-abi-compat=17 -pthread -w)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# ccache cannot serve what is built with a precompiled header.
unset(CMAKE_CXX_COMPILER_LAUNCHER)
if(STEADYHAND_SANITIZER STREQUAL "address")
  add_compile_options(-fsanitize=address,undefined
                      -fsanitize-ignorelist=${sanitizer_files}/unchecked.txt)
  add_link_options(-fsanitize=address,undefined)
elseif(STEADYHAND_SANITIZER STREQUAL "thread")
  add_compile_options(-fsanitize=thread)
  add_link_options(-fsanitize=thread)
else()
  message(FATAL_ERROR "STEADYHAND_SANITIZER is address or thread, not ${STEADYHAND_SANITIZER}")
endif()

# What loops over pixels or bytes.
set(optimised_libraries base image json likeness observation screen staleness stand_in_json
    stand_in_script)
# What tells the fuzzer which branches an input took.
set(fuzzed_libraries "^(base|browser_tabs|cdp|cli.*|config|evidence|fuzz_targets|gateway.*|\
host_channel|input|json|keys|observation|planner_(dialects|http|providers|schema|settings|toolsets)|\
policy|secrets|stand_in_.*|vnc)$")
# The test programs that start threads and link no gRPC.
set(threaded_tests desktop_test executor_unit_test image_test stand_in_model_test)

function(_steadyhand_targets_below folder result)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child ${children})
    _steadyhand_targets_below(${child} below)
    list(APPEND targets ${below})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

function(_steadyhand_instrument target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    target_link_libraries(${target} PRIVATE sanitizer_options)
    if(STEADYHAND_SANITIZER STREQUAL "thread")
      target_link_libraries(${target} PRIVATE visible_mutex)
    endif()
  elseif(NOT type STREQUAL "STATIC_LIBRARY")
    return()
  elseif(STEADYHAND_SANITIZER STREQUAL "address" AND target MATCHES "${fuzzed_libraries}")
    target_compile_options(${target} PRIVATE
      -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp
      -fsanitize-coverage-ignorelist=${sanitizer_files}/uncovered.txt)
  endif()

  if(target MATCHES "^(messages|stubs)$")
    target_compile_options(${target} PRIVATE -fno-sanitize=undefined)
  elseif(target IN_LIST optimised_libraries)
    target_compile_options(${target} PRIVATE -O1)
  else()
    target_precompile_headers(${target} REUSE_FROM common_headers)
  endif()
endfunction()

function(_steadyhand_instrument_all)
  _steadyhand_targets_below(${PROJECT_SOURCE_DIR} targets)
  # These two run where no sanitizer's library does.
  list(REMOVE_ITEM targets pause vm-guest)
  foreach(target ${targets})
    _steadyhand_instrument(${target})
  endforeach()
  if(STEADYHAND_SANITIZER STREQUAL "thread")
    add_custom_target(threaded_tests)
    add_dependencies(threaded_tests ${threaded_tests})
    foreach(program ${threaded_tests})
      add_test(NAME threads.${program} COMMAND ${program})
      set_tests_properties(threads.${program} PROPERTIES LABELS threads TIMEOUT 1200)
    endforeach()
  endif()
endfunction()
cmake_language(DEFER CALL _steadyhand_instrument_all)
