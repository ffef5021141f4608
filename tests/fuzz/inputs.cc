#include "tests/fuzz/inputs.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <random>

#include <absl/strings/str_cat.h>

#include "tests/fuzz/promises.h"

namespace steadyhand::fuzz {

std::string Take(absl::string_view& input, char separator) {
  std::string taken(input.substr(0, input.find(separator)));
  input = absl::ClippedSubstr(input, taken.size() + 1);
  return taken;
}

size_t TakeChoice(absl::string_view& input, size_t count) {
  if (input.empty()) return 0;
  const auto choice = static_cast<uint8_t>(input.front() - '0');
  input.remove_prefix(1);
  return choice % count;
}

std::vector<absl::string_view> CutUp(absl::string_view bytes) {
  std::minstd_rand random(std::hash<std::string_view>()({bytes.data(), bytes.size()}));
  std::vector<absl::string_view> pieces;
  while (!bytes.empty()) {
    pieces.push_back(bytes.substr(0, 1 + random() % 12));
    bytes.remove_prefix(pieces.back().size());
  }
  return pieces;
}

MemoryFile::MemoryFile(absl::string_view bytes) : file_(memfd_create("input", MFD_CLOEXEC)) {
  Require(pwrite(fd(), bytes.data(), bytes.size(), 0) == std::ssize(bytes), "there is memory");
}

std::filesystem::path MemoryFile::path() const { return absl::StrCat("/proc/self/fd/", fd()); }

void SendAndEnd(const UniqueFd& socket, absl::string_view bytes) {
  send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  shutdown(socket.get(), SHUT_WR);
}

}  // namespace steadyhand::fuzz
