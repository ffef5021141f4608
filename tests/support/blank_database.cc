#include "tests/support/blank_database.h"

#include <stdexcept>

#include "services/lib/process/child.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {

std::filesystem::path BlankDatabase(const std::filesystem::path& folder) {
  const absl::StatusOr<process::Finished> run =
      process::Run({.arguments = {ProgramPath("blank-database"), folder}}, absl::Minutes(4));
  if (!run.ok()) throw std::runtime_error(run.status().ToString());
  if (run->status != 0) throw std::runtime_error(run->output);
  return folder;
}

}  // namespace steadyhand::testing
