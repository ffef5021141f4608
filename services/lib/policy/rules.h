#pragma once

#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <re2/re2.h>

#include "services/lib/policy/chords.h"
#include "services/lib/policy/kinds.h"
#include "services/lib/policy/places.h"
#include "steadyhand/v1/policy.pb.h"

// A policy that has been checked, in the form in which it is applied.
namespace steadyhand::policy {

using PatternList = std::vector<std::unique_ptr<RE2>>;

struct KeyRule {
  std::string as_written;
  KeySet chord;
};

struct TextRules {
  PatternList allow;
  PatternList block;
};

struct ApprovalRule {
  std::string name;
  Kinds kinds;
  std::vector<KeyRule> keys;
  Regions regions;
  PatternList commands;
  bool exclude_requester = false;
};

struct Rules {
  Kinds allowed_kinds;
  Kinds blocked_kinds;
  std::vector<KeyRule> blocked_keys;
  int max_actions_per_batch = 0;
  int max_actions_per_session = 0;
  Regions allowed_regions;
  TextRules commands;
  TextRules urls;
  std::vector<ApprovalRule> approvals;
};

// Fails as `Validate` does.
absl::StatusOr<Rules> Compile(const v1::Policy& policy);

}  // namespace steadyhand::policy
