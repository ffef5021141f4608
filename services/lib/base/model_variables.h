#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace steadyhand {

// Whether an environment variable can give a planner a model's key or address.
inline bool IsModelVariable(std::string_view name) {
  constexpr std::array kPrefixes = {"ANTHROPIC_", "AWS_",    "CLOUD_ML_",  "GEMINI_",
                                    "GOOGLE_",    "OPENAI_", "OPEN_MODEL_"};
  return std::ranges::any_of(kPrefixes,
                             [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace steadyhand
