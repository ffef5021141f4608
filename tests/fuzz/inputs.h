#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "services/lib/base/unique_fd.h"

// Turns a fuzzer's bytes into what parsers take.
namespace steadyhand::fuzz {

// Removes and returns what comes before the first `separator`, or else all of `input`.
std::string Take(absl::string_view& input, char separator = '\n');

// Removes the first byte, and returns a number below `count`. The digit 0 gives 0, and so on.
size_t TakeChoice(absl::string_view& input, size_t count);

// `bytes` in small pieces, whose sizes depend on nothing but the bytes.
std::vector<absl::string_view> CutUp(absl::string_view bytes);

// A file that exists only in memory, open at its start.
class MemoryFile {
 public:
  explicit MemoryFile(absl::string_view bytes);

  int fd() const { return file_.get(); }
  std::filesystem::path path() const;

 private:
  UniqueFd file_;
};

// Sends as much as the peer takes, and then ends the stream.
void SendAndEnd(const UniqueFd& socket, absl::string_view bytes);

}  // namespace steadyhand::fuzz
