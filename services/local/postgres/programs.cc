#include "services/local/postgres/programs.h"

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/process/child.h"

namespace steadyhand::local {
namespace {

namespace fs = std::filesystem;

// Programs' folders by major version.
using Installations = std::map<int, fs::path>;

bool HasServer(const fs::path& folder) {
  return access((folder / "postgres").c_str(), X_OK) == 0 &&
         access((folder / "initdb").c_str(), X_OK) == 0;
}

Installations FromDebianPackages() {
  Installations found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator("/usr/lib/postgresql", ignored)) {
    int version = 0;
    if (absl::SimpleAtoi(entry.path().filename().string(), &version) &&
        HasServer(entry.path() / "bin")) {
      found[version] = entry.path() / "bin";
    }
  }
  return found;
}

Installations FromPath() {
  Installations found;
  const std::string path = process::CurrentEnvironment()["PATH"];
  for (const absl::string_view entry : absl::StrSplit(path, ':', absl::SkipEmpty())) {
    const fs::path folder{std::string(entry)};
    if (!folder.is_absolute() || !HasServer(folder)) continue;
    // It prints "postgres (PostgreSQL) 15.4".
    const auto run =
        process::Run({.arguments = {folder / "postgres", "--version"}}, absl::Seconds(30));
    const size_t digit = run.ok() ? run->output.find_first_of("123456789") : std::string::npos;
    if (digit == std::string::npos) continue;
    found.try_emplace(static_cast<int>(std::strtol(&run->output[digit], nullptr, 10)), folder);
  }
  return found;
}

}  // namespace

absl::StatusOr<fs::path> FindPostgresPrograms(std::optional<int> version) {
  for (const auto search : {FromDebianPackages, FromPath}) {
    const Installations found = search();
    if (!version && !found.empty()) return found.rbegin()->second;
    if (version && found.contains(*version)) return found.at(*version);
  }
  if (version) {
    return absl::FailedPreconditionError(
        absl::StrCat("the data was made by PostgreSQL ", *version,
                     ", which is not installed. Install it, or use another folder"));
  }
  return absl::FailedPreconditionError(
      "PostgreSQL's server is neither in /usr/lib/postgresql nor on the PATH. Install the package "
      "\"postgresql\"");
}

}  // namespace steadyhand::local
