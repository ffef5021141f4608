#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include <absl/strings/string_view.h>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand::desktop_host {

// Keeps the start and the end of a command's output, in bounded memory.
class BoundedOutput {
 public:
  void Append(absl::string_view bytes);

  // Sets the result's output. If that is not all of it, saves up to 4 MiB to the file `overflow`,
  // and says so where the middle is left out.
  void Report(const std::filesystem::path& overflow, v1::ActionResult& result) const;

 private:
  std::string start_;
  std::string end_;
  size_t total_ = 0;
};

}  // namespace steadyhand::desktop_host
