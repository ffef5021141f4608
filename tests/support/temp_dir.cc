#include "tests/support/temp_dir.h"

#include <sys/stat.h>

#include "services/lib/base/crypto.h"

namespace steadyhand::testing {

TempDir::TempDir()
    : path_(std::filesystem::temp_directory_path() / ("steadyhand-test-" + RandomHex(6))) {
  std::filesystem::create_directory(path_);
  chmod(path_.c_str(), 0755);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace steadyhand::testing
