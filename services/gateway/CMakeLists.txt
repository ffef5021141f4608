# Gives TARGET the files that follow, by their paths below FOLDER, as `EmbeddedFiles FUNCTION()`.
function(gateway_embed target function folder)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cc)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DFOLDER=${folder} "-DFILES=${ARGN}"
            -DSOURCE=${source} -P ${script}
    DEPENDS ${ARGN} ${script}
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
