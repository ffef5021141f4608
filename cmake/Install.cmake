# What is installed beside the programs, none of which reads any of it. The files keep their places
# in the checkout, so that the manual's examples hold, and pip can build the Python client.
set(shared share/steadyhand)

install(FILES README.md LICENSE DESTINATION ${shared})
install(DIRECTORY proto DESTINATION ${shared} FILES_MATCHING PATTERN *.proto)
install(DIRECTORY docs examples skills DESTINATION ${shared} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
install(DIRECTORY clients/examples clients/python DESTINATION ${shared}/clients
        USE_SOURCE_PERMISSIONS
        REGEX "/(CMakeLists\\.txt|__pycache__|\\.[a-z]+_cache|dist|src/steadyhand/v1)$" EXCLUDE)
