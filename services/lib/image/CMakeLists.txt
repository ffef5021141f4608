pkg_check_modules(HIGHWAY REQUIRED IMPORTED_TARGET GLOBAL libhwy)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
find_library(YUV_LIBRARY yuv REQUIRED)

# Highway includes a source file once for each instruction set.
set(STEADYHAND_UNITY OFF)
steadyhand_library(image PRIVATE PkgConfig::HIGHWAY PkgConfig::ISAL ${YUV_LIBRARY} Threads::Threads)
target_compile_options(image PRIVATE -O3)
