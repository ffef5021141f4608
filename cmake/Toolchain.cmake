# Compiler settings, and the libraries that most folders need.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# -O1 compiles in about two thirds of the time of -O2. The pixel loops ask for more themselves.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()
# Abseil's and protobuf's layouts must match the distribution's builds.
add_compile_definitions(NDEBUG)
# The services read what strangers send. A sanitizer has its own checks, and these would hide faults.
if(NOT STEADYHAND_SANITIZER AND NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  add_compile_options(-fstack-protector-strong -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
  add_link_options(LINKER:-z,relro,-z,now)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base folder, every checkout shares one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(absl REQUIRED)
# Debian 13's Abseil deprecates HexStringToBytes, whose successor Debian 12's lacks.
if(absl_VERSION VERSION_GREATER 20220623)
  add_compile_options(-Wno-deprecated-declarations)
endif()
find_package(Protobuf REQUIRED)
pkg_check_modules(GRPC REQUIRED IMPORTED_TARGET grpc++)
