add_subdirectory(json)
add_subdirectory(script)
add_subdirectory(http)
add_subdirectory(anthropic)

find_package(CLI11 REQUIRED)
steadyhand_program(steadyhand-stand-in-model stand_in_anthropic CLI11::CLI11)
