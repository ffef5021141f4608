# One entry for each file or folder, so that ctest runs them beside the rest. The files of a folder
# share a stack. `./dev test` makes the venv.
file(GLOB files CONFIGURE_DEPENDS test_*)
foreach(file ${files})
  cmake_path(GET file STEM name)
  add_test(NAME e2e.${name} COMMAND ${PROJECT_BINARY_DIR}/e2e-venv/bin/python -m pytest -q ${file})
  set_tests_properties(e2e.${name} PROPERTIES
    TIMEOUT 1200 COST 60 ENVIRONMENT STEADYHAND_TEST_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
