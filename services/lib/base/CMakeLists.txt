pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET re2)
steadyhand_library(base
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::time absl::cord
         absl::cleanup absl::synchronization absl::function_ref Threads::Threads
  PRIVATE OpenSSL::Crypto PkgConfig::RE2)
