#pragma once

#include <map>
#include <string>
#include <string_view>

// Files that the build puts into the program.
namespace steadyhand::gateway {

using EmbeddedFiles = std::map<std::string, std::string_view>;

// By their paths below services/gateway/console.
EmbeddedFiles EmbeddedConsole();
// "descriptors": a FileDescriptorSet of the public protos, with their comments.
EmbeddedFiles EmbeddedProtos();

}  // namespace steadyhand::gateway
