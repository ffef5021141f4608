pkg_check_modules(PQXX REQUIRED IMPORTED_TARGET libpqxx libpq)
steadyhand_library(recorder_sql PUBLIC base PRIVATE process PkgConfig::PQXX)
