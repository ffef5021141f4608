#pragma once

#include <map>
#include <string>
#include <string_view>

// Files that the build puts into the program.
namespace steadyhand::gateway {

using EmbeddedFiles = std::map<std::string, std::string_view>;

// By their paths below services/gateway/console.
EmbeddedFiles EmbeddedConsole();
// The public protos, by the paths under which they are imported.
EmbeddedFiles EmbeddedProtos();

}  // namespace steadyhand::gateway
