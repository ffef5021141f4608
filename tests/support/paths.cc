#include "tests/support/paths.h"

namespace steadyhand::testing {

std::filesystem::path SourcePath(const std::string& relative) {
  return std::filesystem::path(SOURCE_DIR) / relative;
}

std::filesystem::path ProgramPath(const std::string& name) {
  return std::filesystem::path(BIN_DIR) / name;
}

}  // namespace steadyhand::testing
