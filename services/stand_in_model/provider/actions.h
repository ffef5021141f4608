#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/stand_in_model/json/writer.h"
#include "services/stand_in_model/provider/keys.h"
#include "services/stand_in_model/script/script.h"

// Turns a script's computer calls, which have Anthropic's names, into another provider's.
namespace steadyhand::stand_in {

// A computer call, already in the provider's coordinates and key names.
struct Action {
  std::string name;
  // The call's own point, or else where an earlier call of the turn left the pointer.
  std::optional<Point> at;
  // Where a drag starts.
  Point from;
  // A chord, or the modifiers of a pointer action.
  std::vector<std::string> keys;
  std::string text;
  std::string direction;
  int64_t notches = 0;
  double seconds = 0;

  bool ScrollsSideways() const { return direction == "left" || direction == "right"; }
};

struct Vocabulary {
  absl::string_view provider;
  KeySpelling keys;
  Coordinates coordinates;
  // No calls if the provider has no way to do it.
  std::vector<Call> (*express)(const Action& action);
};

// A computer call in a provider's own terms.
Call NativeCall(absl::string_view name, const JsonFields& input = {});

// Calls that are native, raw or not Anthropic's computer actions stay as they are.
absl::StatusOr<std::vector<Call>> Translate(const std::vector<Call>& calls,
                                            const Vocabulary& vocabulary,
                                            absl::string_view screenshot);

}  // namespace steadyhand::stand_in
