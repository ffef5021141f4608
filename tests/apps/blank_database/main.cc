// Gives a folder an empty database, in about a tenth of the time that initdb takes. The original is
// made once, and kept in the build folder until the next `./dev test`.
#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <iostream>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/local/postgres/postgres.h"

namespace steadyhand {
namespace {

namespace fs = std::filesystem;

absl::Status PrepareOriginal(const fs::path& original) {
  // Tests run side by side. The holder's initdb has a deadline.
  const UniqueFd lock(open(original.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(lock.get(), LOCK_EX) != 0) {
    return absl::ErrnoToStatus(errno, "cannot lock " + original.string());
  }
  return local::Postgres::Prepare({.folder = original, .fsync = false}).status();
}

absl::Status CopyBlankDatabase(const fs::path& folder) {
  const fs::path original = SiblingProgram("..").lexically_normal() / "blank-postgres";
  RETURN_IF_ERROR(PrepareOriginal(original));
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  ASSIGN_OR_RETURN(const process::Finished copy,
                   process::Run({.arguments = {"cp", "--archive", "--", original / "password",
                                               original / "server", folder}},
                                absl::Minutes(1)));
  return copy.status == 0 ? absl::OkStatus() : absl::InternalError(copy.output);
}

}  // namespace
}  // namespace steadyhand

int main(int argc, char** argv) {
  const absl::Status status = argc == 2
                                  ? steadyhand::CopyBlankDatabase(argv[1])
                                  : absl::InvalidArgumentError("Usage: blank-database FOLDER");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
