foreach(folder json script http provider cloud anthropic openai gemini router)
  add_subdirectory(${folder})
endforeach()

find_package(CLI11 REQUIRED)
steadyhand_program(steadyhand-stand-in-model stand_in_router CLI11::CLI11)
