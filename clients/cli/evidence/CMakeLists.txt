pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
steadyhand_library(cli_evidence PUBLIC cli PRIVATE evidence json PkgConfig::ARCHIVE)
