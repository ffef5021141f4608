#pragma once

#include <filesystem>
#include <string>

namespace steadyhand::testing {

// A file of the checkout.
std::filesystem::path SourcePath(const std::string& relative);
// One of the built programs.
std::filesystem::path ProgramPath(const std::string& name);

}  // namespace steadyhand::testing
