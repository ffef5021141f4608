#include "tests/integration/faults/rig/small_disk.h"

#include <unistd.h>

#include <array>
#include <fstream>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"

namespace steadyhand::testing {

absl::StatusOr<SmallDisk> SmallDisk::Mount(const std::filesystem::path& empty_folder) {
  constexpr char kHold[] =
      R"(mount -t tmpfs -o size=128m tmpfs "$0" && echo mounted && exec sleep infinity)";
  ASSIGN_OR_RETURN(process::Pipe output, process::Pipe::Open());
  process::Command command{.arguments = {"unshare", "--mount", "sh", "-c", kHold, empty_folder},
                           .descriptors = {{STDOUT_FILENO, output.write_end.get()},
                                           {STDERR_FILENO, output.write_end.get()}}};
  if (geteuid() != 0) command.arguments.insert(command.arguments.begin() + 1, "--map-root-user");
  ASSIGN_OR_RETURN(process::Child holder, process::Child::Start(command));
  if (!process::AwaitReadable(output.read_end.get(), absl::Minutes(1))) {
    return absl::DeadlineExceededError("the small disk was not mounted in time");
  }
  std::array<char, 500> buffer = {};
  const ssize_t count = read(output.read_end.get(), buffer.data(), buffer.size());
  const std::string said(buffer.data(), std::max<ssize_t>(count, 0));
  if (said != "mounted\n") return absl::UnimplementedError("cannot mount a small disk: " + said);
  const std::string path = absl::StrCat("/proc/", holder.pid(), "/root", empty_folder.string());
  return SmallDisk(std::move(holder), path);
}

void SmallDisk::Fill() const {
  const std::string block(1 << 16, '\0');
  std::ofstream ballast(path_ / "ballast", std::ios::app);
  while (ballast << block << std::flush) continue;
}

void SmallDisk::Free() const { std::filesystem::remove(path_ / "ballast"); }

}  // namespace steadyhand::testing
