#include "services/planner/settings/placeholders.h"

#include <algorithm>
#include <string>
#include <vector>

#include <re2/re2.h>

#include "services/lib/config/spelling.h"
#include "services/lib/secrets/placeholders.h"

namespace steadyhand::planner {
namespace {

// Those of the browser stand where one of its values was scrubbed from the words.
std::vector<std::string> PlaceholdersOf(const v1::SessionSpec& spec) {
  std::vector<std::string> known;
  const auto add = [&](const std::string& name) { known.push_back(secrets::Placeholder(name)); };
  for (const v1::Secret& secret : spec.secrets()) add(secret.name());
  for (const v1::Cookie& cookie : spec.browser().cookies()) add("cookie." + cookie.name());
  for (const v1::OriginHeader& header : spec.browser().headers()) add("header." + header.name());
  if (spec.browser().has_url_token()) add("url_token");
  return known;
}

}  // namespace

absl::Status CheckSecretsAreDeclared(absl::string_view words, const v1::SessionSpec& spec) {
  static const RE2 kAttempt(R"((?i)(\{\{ *secrets? *: *[^\s{}]* *\}?\}?))");
  re2::StringPiece rest(words.data(), words.size());
  const std::vector<std::string> known = PlaceholdersOf(spec);
  for (std::string written; RE2::FindAndConsume(&rest, kAttempt, &written);) {
    if (std::ranges::count(known, written) > 0) continue;
    if (!known.empty()) return config::UnknownName("secret", written, known);
    return absl::InvalidArgumentError(config::Shown(written) +
                                      " names a secret, but none is declared under `secrets`");
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
