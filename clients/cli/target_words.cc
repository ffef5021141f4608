#include "clients/cli/target_words.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>

#include "clients/cli/word_reader.h"
#include "services/lib/session/actions.h"

namespace steadyhand::cli {

std::optional<v1::Target> ParseTarget(absl::string_view word, Surface surface) {
  v1::Target target;
  int number = 0;
  if (std::pair<int, int> point; ParsePair(word, ',', point)) {
    target.mutable_point()->set_x(point.first);
    target.mutable_point()->set_y(point.second);
    return target;
  }
  if (const size_t colon = word.find(':');
      colon != word.npos && absl::SimpleAtoi(word.substr(0, colon), &number)) {
    if (number < 1) return std::nullopt;
    target.set_match(number);
    word.remove_prefix(colon + 1);
  }
  if (surface == Surface::kPage) {
    const bool ref = absl::StartsWith(word, "ref_") && absl::SimpleAtoi(word.substr(4), &number);
    ref ? target.set_ref(std::string(word)) : target.set_selector(std::string(word));
  } else if (absl::ConsumePrefix(&word, "cell=")) {
    target.set_cell(std::string(word));
  } else if (absl::ConsumePrefix(&word, "text=")) {
    target.set_text(std::string(word));
  }
  if (word.empty() || target.kind_case() == v1::Target::KIND_NOT_SET) return std::nullopt;
  return target;
}

std::vector<v1::Target*> MutableTargets(v1::Action& action) {
  std::vector<v1::Target*> targets;
  for (const v1::Target* target : TargetsOf(action)) {
    targets.push_back(const_cast<v1::Target*>(target));
  }
  return targets;
}

}  // namespace steadyhand::cli
