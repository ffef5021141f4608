add_library(desktop INTERFACE)
target_link_libraries(desktop INTERFACE base keys)
