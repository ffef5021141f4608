# For the linter. images.sh builds it statically.
add_executable(pause EXCLUDE_FROM_ALL pause.cc)
