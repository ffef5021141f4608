#pragma once

#include <cstdint>
#include <string>

namespace steadyhand::stand_in::anthropic {

enum class Platform : uint8_t { kAnthropic, kBedrock, kBedrockInvoke, kVertex };

// What a request's URL says.
struct Address {
  Platform platform = Platform::kAnthropic;
  // InvokeModel and Vertex.
  std::string model;
  // InvokeModel.
  bool stream = false;
  // Vertex.
  std::string location;
};

inline bool IsBedrock(Platform platform) {
  return platform == Platform::kBedrock || platform == Platform::kBedrockInvoke;
}

}  // namespace steadyhand::stand_in::anthropic
