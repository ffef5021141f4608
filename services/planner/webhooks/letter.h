#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/journal.pb.h"

// What a webhook's receiver gets, in the form of the Standard Webhooks specification.
namespace steadyhand::planner {

using SigningKeys = std::vector<std::string>;

// Reads one "whsec_BASE64" a line. An error never repeats a key.
absl::StatusOr<SigningKeys> ReadSigningKeys(const std::string& path);

struct Letter {
  // The same in every try.
  std::string id;
  // Names, numbers and enum values only: nothing that a model or a screen has said.
  std::string body;
};

Letter WriteLetter(const wire::Delivery& delivery);

// The request's headers, with a signature for each key.
std::vector<std::string> SignedHeaders(const Letter& letter, const SigningKeys& keys,
                                       absl::Time now);

}  // namespace steadyhand::planner
