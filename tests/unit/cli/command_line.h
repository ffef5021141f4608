#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "services/lib/process/child.h"

namespace steadyhand::testing {

// The real `steadyhand` program, running in the background. It is stopped with this object.
class CommandLine {
 public:
  // `home` is its working folder and its user's state folder.
  CommandLine(const std::filesystem::path& home, std::vector<std::string> arguments,
              process::Environment environment = {});
  ~CommandLine();

  // What it has printed so far.
  std::string Output() const;
  std::string Errors() const;
  // Throws, with what it did print, if `words` never appear on standard output.
  void AwaitOutput(const std::string& words);
  // Returns the exit code, or throws if it does not end.
  int Wait();
  void Signal(int signal) const { child_.Signal(signal); }

 private:
  std::filesystem::path files_;
  process::Child child_;
};

}  // namespace steadyhand::testing
