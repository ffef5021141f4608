#include "services/lib/session/names.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"

namespace steadyhand {
namespace {

constexpr absl::string_view kPrefix = "sessions/";

}  // namespace

std::string NewSessionName() { return absl::StrCat(kPrefix, RandomHex(10)); }

absl::Status CheckSessionName(absl::string_view name) {
  absl::string_view id = name;
  if (absl::ConsumePrefix(&id, kPrefix) && !id.empty() && id.size() <= 63 &&
      std::ranges::all_of(id, [](char c) { return absl::ascii_isalnum(c) || c == '-'; })) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      Quote(Abbreviate(name, 80)), " is not a session's name, which has the form sessions/ID"));
}

absl::Status CheckRoutineName(absl::string_view name) {
  if (!name.empty() && name.size() <= 63 &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") == name.npos) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      Quote(Abbreviate(name, 80)) +
      " is not a routine's name, which has 1 to 63 lower-case letters, digits or \"._-\"");
}

}  // namespace steadyhand
