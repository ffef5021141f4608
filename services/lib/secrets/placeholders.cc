#include "services/lib/secrets/placeholders.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/secrets/totp.h"

namespace steadyhand::secrets {
namespace {

constexpr absl::string_view kOpening = "{{secret:";

absl::Status UnknownSecret(absl::string_view written, const Secrets& declared) {
  const std::string known = absl::StrJoin(
      declared, ", ",
      [](std::string* out, const v1::Secret& secret) { *out += Placeholder(secret.name()); });
  return absl::InvalidArgumentError(absl::StrCat(Quote(Abbreviate(written, 100)),
                                                 " is not a secret of this session, which has ",
                                                 known.empty() ? "none" : known, "."));
}

// Whether a browser's address bar would send a secret in `text` to some site. NAME@HOST alone is
// let through, as it is how many logins are spelled.
bool IsInUrl(absl::string_view text) {
  static const RE2 kPlaceholder(R"(\{\{secret:[^}]*\}\})");
  static const RE2 kUrl(
      R"((?i)(://|^ *(data|javascript|mailto|https?):|(^| )www\.|)"
      R"((\.[\pL]{2,}|\d\.\d+|localhost)(:\d+)?[/?#]).*\x00|\x00\S*\.\pL{2,}(:\d+)?[/?#])");
  std::string marked(text);
  RE2::GlobalReplace(&marked, kPlaceholder, std::string(1, '\0'));
  // Tab and Return leave a field.
  for (const absl::string_view field : absl::StrSplit(marked, absl::ByAnyChar("\t\r\n"))) {
    if (RE2::PartialMatch(std::string(field), kUrl)) return true;
  }
  return false;
}

}  // namespace

std::string Placeholder(absl::string_view name) { return absl::StrCat(kOpening, name, "}}"); }

bool HoldsPlaceholder(const google::protobuf::Message& message) {
  return absl::StrContains(message.SerializeAsString(), kOpening);
}

absl::StatusOr<std::vector<Stretch>> SplitAtPlaceholders(absl::string_view text,
                                                         const Secrets& declared) {
  std::vector<Stretch> stretches;
  const v1::Secret* secret = nullptr;
  while (true) {
    const absl::string_view plain = text.substr(0, text.find(kOpening));
    if (secret != nullptr || !plain.empty()) stretches.push_back({secret, plain});
    text.remove_prefix(plain.size());
    if (text.empty()) return stretches;
    const absl::string_view written = text.substr(0, std::min(text.find("}}"), text.size()) + 2);
    const auto named = std::find_if(declared.begin(), declared.end(), [&](const v1::Secret& one) {
      return Placeholder(one.name()) == written;
    });
    if (named == declared.end()) return UnknownSecret(written, declared);
    secret = &*named;
    text.remove_prefix(written.size());
  }
}

absl::StatusOr<std::string> TypedValue(const v1::Secret& secret) {
  if (!secret.totp()) return secret.value();
  ASSIGN_OR_RETURN(const Totp totp, Totp::Parse(secret.value()));
  return totp.CodeAt(absl::Now());
}

bool AllowsWindow(const v1::Secret& secret, const std::string& title,
                  const std::string& window_class) {
  return RE2::PartialMatch(title, RE2(secret.window_title(), RE2::Quiet)) &&
         RE2::PartialMatch(window_class, RE2(secret.window_class(), RE2::Quiet));
}

absl::Status CheckPlaceholders(const v1::Action& action, const Secrets& declared) {
  if (!HoldsPlaceholder(action)) return absl::OkStatus();
  if (action.has_preview()) {
    for (const v1::Action& previewed : action.preview().actions()) {
      RETURN_IF_ERROR(CheckPlaceholders(previewed, declared));
    }
    return absl::OkStatus();
  }
  const v1::BrowserAction& browser = action.browser();
  const std::string& typed = browser.has_fill()        ? browser.fill().value()
                             : browser.has_type_text() ? browser.type_text().text()
                                                       : action.type_text().text();
  if (!absl::StrContains(typed, kOpening)) {
    return absl::InvalidArgumentError(
        action.has_browser()
            ? "A secret can only be typed or filled in, and never goes into a URL, a selector or a "
              "script."
            : "A secret can only be typed, and never goes into a command or a file.");
  }
  ASSIGN_OR_RETURN(const std::vector<Stretch> stretches, SplitAtPlaceholders(typed, declared));
  for (const auto& [secret, plain] : stretches) {
    if (secret == nullptr || secret->origin().empty() || action.has_browser()) continue;
    return absl::InvalidArgumentError(absl::StrCat(Placeholder(secret->name()),
                                                   " is only for pages of ", secret->origin(),
                                                   ". Enter it with a browser action."));
  }
  if (!IsInUrl(typed)) return absl::OkStatus();
  return absl::InvalidArgumentError("A secret never goes into a URL. Type it into its own field.");
}

}  // namespace steadyhand::secrets
