#include "services/planner/secrets/vault.h"

#include <filesystem>
#include <set>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"
#include "services/lib/patterns/pattern_budget.h"
#include "services/lib/secrets/scrubber.h"
#include "services/lib/secrets/texts.h"
#include "services/lib/secrets/totp.h"
#include "services/planner/secrets/sealer.h"
#include "services/planner/secrets/sign_in.h"

namespace steadyhand::planner {
namespace {

constexpr int kMaxSecrets = 32;
// A shorter value would be found, and replaced, all over ordinary text.
constexpr size_t kShortestValue = 4;
constexpr size_t kLongestValue = 4096;
constexpr size_t kMaxSpecBytes = 1 << 20;
constexpr absl::string_view kSealedWords = "sealed:";

absl::Status CheckDeclarations(const secrets::Secrets& declared) {
  static const RE2 kName(R"([\w-][\w.-]{0,62})");
  if (declared.size() > kMaxSecrets) {
    return absl::InvalidArgumentError(
        absl::StrCat("secrets has ", declared.size(), " entries, and the limit is ", kMaxSecrets));
  }
  std::set<std::string> names;
  PatternBudget budget;
  for (const v1::Secret& secret : declared) {
    const std::string place = absl::StrCat("secrets[", names.size(), "]");
    if (!RE2::FullMatch(secret.name(), kName) || !names.insert(secret.name()).second) {
      return absl::InvalidArgumentError(absl::StrCat(
          place, R"(.name must be unique, and be 1 to 63 letters, digits, "_", "-" or ".", )",
          R"(not starting with ".")"));
    }
    RETURN_IF_ERROR(
        Annotate(budget.Compile(secret.window_title()).status(), place + ".window_title"));
    RETURN_IF_ERROR(
        Annotate(budget.Compile(secret.window_class()).status(), place + ".window_class"));
  }
  return absl::OkStatus();
}

absl::Status CheckValue(const v1::Secret& secret) {
  absl::string_view rest = secret.value();
  if (rest.size() < kShortestValue || rest.size() > kLongestValue) {
    return absl::InvalidArgumentError(
        absl::StrCat("a value has ", kShortestValue, " to ", kLongestValue, " bytes"));
  }
  while (!rest.empty()) {
    // A control character would be a key press that the policy never saw.
    const char32_t character = ConsumeCodePoint(rest).value_or(0);
    if (character < 0x20 || (character >= 0x7F && character < 0xA0)) {
      return absl::InvalidArgumentError("a value is one line of UTF-8 without control characters");
    }
  }
  return secret.totp() ? secrets::Totp::Parse(secret.value()).status() : absl::OkStatus();
}

// A placeholder there would be used as it stands, which nobody means.
absl::Status CheckOnlyWordsHoldSecrets(const v1::SessionSpec& spec) {
  v1::SessionSpec used;
  *used.mutable_desktop() = spec.desktop();
  *used.mutable_browser() = spec.browser();
  *used.mutable_inputs() = spec.inputs();
  *used.mutable_outputs() = spec.outputs();
  *used.mutable_webhooks() = spec.webhooks();
  *used.mutable_queue() = spec.queue();
  used.set_business_key(spec.business_key());
  for (const v1::Goal& goal : spec.goals()) {
    for (const v1::Check& check : goal.checks()) {
      used.add_goals()->set_task(check.command().run() + check.file().path() +
                                 check.page().selector());
    }
  }
  if (!secrets::HoldsPlaceholder(used)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "a secret can only be typed, but its value or placeholder is in an application's or a "
      "check's command, a path, a URL, the clipboard, or a business or concurrency key");
}

}  // namespace

bool HidesValues(const v1::SessionSpec& spec) {
  const v1::BrowserSettings& browser = spec.browser();
  return !spec.secrets().empty() || !browser.cookies().empty() || !browser.headers().empty() ||
         browser.has_url_token();
}

absl::StatusOr<std::string> Vault::ReadMounted(const std::string& name) const {
  // The error names no path: the caller need not know how the planner's files are laid out.
  absl::Status missing = absl::FailedPreconditionError(
      "it has no value, and the tenant has no readable mounted secret of that name");
  const std::string& tenant = session_.tenant();
  if (config_.folder().empty() || tenant.starts_with('.') || absl::StrContains(tenant, '/')) {
    return missing;
  }
  const std::string file = std::filesystem::path(config_.folder()) / tenant / name;
  absl::StatusOr<std::string> value = ReadOneLineFile(file, 16 * kLongestValue);
  if (value.ok()) return value;
  if (!absl::IsInvalidArgument(value.status())) return missing;
  return absl::InvalidArgumentError(
      absl::StrReplaceAll(value.status().message(), {{file, "its mounted file"}}));
}

absl::Status Vault::FillMounted(secrets::Secrets& all) const {
  for (v1::Secret& secret : all) {
    const auto fill = [&]() -> absl::Status {
      if (secret.value().empty()) {
        ASSIGN_OR_RETURN(*secret.mutable_value(), ReadMounted(secret.name()));
      }
      return CheckValue(secret);
    };
    RETURN_IF_ERROR(Annotate(fill(), "the secret " + Quote(secret.name())));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Vault::Deposit(v1::SessionSpec& spec) const {
  secrets::Secrets all = spec.secrets();
  v1::SessionSpec sent;
  for (v1::Secret& secret : *spec.mutable_secrets()) {
    if (!secret.value().empty()) *sent.add_secrets() = secret;
    secret.clear_value();
  }
  v1::BrowserSettings browser = spec.browser();
  if (spec.has_browser()) *sent.mutable_browser() = TakeSignIn(*spec.mutable_browser());
  const bool signs_in = sent.browser().ByteSizeLong() > 0;
  if ((!all.empty() || signs_in) && spec.ByteSizeLong() > kMaxSpecBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the spec has ", spec.ByteSizeLong(),
                                                   " bytes, and the limit is ", kMaxSpecBytes));
  }
  RETURN_IF_ERROR(CheckDeclarations(all));
  RETURN_IF_ERROR(FillMounted(all));
  const absl::Status filled = FillSignIn(browser, all);
  secrets::Scrubber(secrets::WithBrowserValues(all, browser)).ScrubAll(spec);
  RETURN_IF_ERROR(filled);
  RETURN_IF_ERROR(CheckOnlyWordsHoldSecrets(spec));
  if (sent.secrets().empty() && !signs_in) return "";
  ASSIGN_OR_RETURN(const Sealer sealer, Sealer::Load(config_.sealing_key_file()));
  return sealer.Seal(session_, sent.SerializeAsString());
}

absl::StatusOr<Vault::Contents> Vault::Withdraw(secrets::Secrets declared,
                                                v1::BrowserSettings browser,
                                                const std::string& sealed) const {
  v1::SessionSpec sent;
  if (!sealed.empty()) {
    ASSIGN_OR_RETURN(const Sealer sealer, Sealer::Load(config_.sealing_key_file()));
    ASSIGN_OR_RETURN(const std::string plain, sealer.Open(session_, sealed));
    if (!sent.ParseFromString(plain)) return absl::DataLossError("the sealed secrets are damaged");
  }
  for (v1::Secret& secret : declared) {
    for (const v1::Secret& given : sent.secrets()) {
      if (given.name() == secret.name()) secret = given;
    }
  }
  RETURN_IF_ERROR(FillMounted(declared));
  browser.clear_cookies();
  browser.clear_headers();
  browser.MergeFrom(sent.browser());
  RETURN_IF_ERROR(FillSignIn(browser, declared));
  return Contents{std::move(declared), std::move(browser)};
}

absl::Status Vault::SealWords(const v1::SessionSpec& spec, google::protobuf::Message& words,
                              std::string& digest) const {
  if (!HidesValues(spec)) return absl::OkStatus();
  if (config_.sealing_key_file().empty()) {
    // Then every secret is mounted, and this planner can scrub as well as the owner.
    ASSIGN_OR_RETURN(const Contents all, Withdraw(spec.secrets(), {}, ""));
    if (secrets::Scrubber(all.secrets).ScrubAll(words)) {
      digest = Sha256Hex(session_.name() + words.SerializeAsString());
    }
    return absl::OkStatus();
  }
  return Seal(words, digest);
}

absl::Status Vault::Seal(google::protobuf::Message& words, std::string& digest) const {
  ASSIGN_OR_RETURN(const Sealer sealer, Sealer::Load(config_.sealing_key_file()));
  secrets::RewriteTexts(words, [&](absl::string_view text) {
    return absl::StrCat(kSealedWords, absl::Base64Escape(sealer.Seal(session_, text)));
  });
  digest = sealer.Digest(digest);
  return absl::OkStatus();
}

bool Vault::OpenWords(google::protobuf::Message& words) const {
  const absl::StatusOr<Sealer> sealer = Sealer::Load(config_.sealing_key_file());
  bool opened = true;
  secrets::RewriteTexts(words, [&](absl::string_view text) {
    std::string sealed;
    absl::string_view encoded = text;
    if (!absl::ConsumePrefix(&encoded, kSealedWords) || !absl::Base64Unescape(encoded, &sealed) ||
        !Sealer::LooksSealed(sealed)) {
      return std::string(text);
    }
    const auto plain = sealer.ok() ? sealer->Open(session_, sealed) : sealer.status();
    opened = opened && plain.ok();
    return plain.value_or("[sealed with a key that the planner lacks]");
  });
  return opened;
}

}  // namespace steadyhand::planner
