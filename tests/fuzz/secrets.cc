// A secret's value on the first line, and then a text in which "$" stands for that value.

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/masking.h"
#include "services/lib/base/text.h"
#include "services/lib/secrets/placeholders.h"
#include "services/lib/secrets/scrubber.h"
#include "services/lib/secrets/totp.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void CheckScrubbing(const secrets::Secrets& declared, const std::string& text) {
  const secrets::Scrubber scrubber(declared);
  const std::string scrubbed = scrubber.Scrub(text);
  for (const absl::string_view plain : absl::StrSplit(scrubbed, secrets::Placeholder("pin"))) {
    Require(!absl::StrContains(plain, declared[0].value()), "no value survives", scrubbed);
  }
  RequireUtf8(scrubbed);
  RequireUtf8(scrubber.ScrubMessage(text));

  std::string pending;
  std::string released;
  for (const absl::string_view piece : CutUp(text)) {
    absl::StrAppend(&pending, piece);
    released += scrubber.Release(pending);
  }
  RequireSame(released + scrubber.Scrub(pending), scrubbed, "cuts do not change what is scrubbed");
}

void CheckPlaceholders(const secrets::Secrets& declared, const std::string& text) {
  const auto stretches = secrets::SplitAtPlaceholders(text, declared);
  if (!Accepted(stretches)) return;
  std::string joined;
  for (const auto& [secret, plain] : *stretches) {
    absl::StrAppend(&joined, secret == nullptr ? "" : secrets::Placeholder(secret->name()), plain);
  }
  RequireSame(joined, text, "the stretches are the whole text");
  v1::Action action;
  action.mutable_shell()->set_command(text + secrets::Placeholder("pin"));
  Require(!Accepted(secrets::CheckPlaceholders(action, declared)), "no command gets a secret");
}

void CheckMasking(const std::string& text) {
  const std::string masked = MaskCredentials(text);
  RequireUtf8(masked);
  RequireJson(MaskCredentials(Quote(text)));
  if (ParseObject(text).ok()) RequireJson(masked);

  MaskingStream stream;
  std::string shown;
  for (const absl::string_view piece : CutUp(text)) shown += stream.Add(piece);
  RequireSame(shown + stream.Flush(), masked, "cuts do not change what is masked");
}

}  // namespace

void FuzzSecrets(absl::string_view input) {
  constexpr size_t kLongestValue = 200;
  constexpr size_t kLongestText = 4096;
  const std::string value = Abbreviate(Take(input), kLongestValue);
  if (const auto totp = secrets::Totp::Parse(value); Accepted(totp)) {
    Require(std::ssize(totp->CodeAt(absl::UnixEpoch())) == totp->digits, "a code has its digits");
  }
  const std::string text = Abbreviate(absl::StrReplaceAll(input, {{"$", value}}), kLongestText);
  CheckMasking(text);
  if (value.empty()) return;
  secrets::Secrets declared;
  declared.Add()->set_name("pin");
  declared[0].set_value(value);
  CheckScrubbing(declared, text);
  CheckPlaceholders(declared, text);
}

}  // namespace steadyhand::fuzz
