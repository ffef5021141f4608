# Gives TARGET those files below FOLDER that match the globs, as `EmbeddedFiles FUNCTION()`.
function(gateway_embed target function folder)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE globs)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${globs})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cc)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DFOLDER=${folder} "-DFILES=${files}"
            -DSOURCE=${source} -P ${script}
    DEPENDS ${files} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

add_subdirectory(http)
add_subdirectory(api)
add_subdirectory(openapi)
add_subdirectory(browser)

find_package(CLI11 REQUIRED)
steadyhand_library(gateway PUBLIC base PRIVATE gateway_api gateway_browser gateway_openapi metrics)
steadyhand_program(steadyhand-gateway gateway gateway_openapi metrics rpc CLI11::CLI11)
