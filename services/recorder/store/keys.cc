#include "services/recorder/store/keys.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/masking.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/names.h"

namespace steadyhand::recorder {

absl::Status CheckTenant(const std::string& tenant) {
  if (tenant.empty() || tenant.size() > 256 || absl::StrContains(tenant, '\0')) {
    return absl::InvalidArgumentError(Quote(Abbreviate(tenant, 80)) +
                                      " is not a tenant, which has 1 to 256 bytes and no NUL");
  }
  return absl::OkStatus();
}

absl::Status CheckKey(const wire::SessionKey& key) {
  RETURN_IF_ERROR(CheckTenant(key.tenant()));
  return CheckSessionName(key.name());
}

absl::Status CheckSha256(const std::string& sha256) {
  if (sha256.size() != 64 || sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return absl::InvalidArgumentError(
        Quote(Abbreviate(sha256, 80)) +
        " is not a SHA-256, which has 64 lower-case hexadecimal digits");
  }
  return absl::OkStatus();
}

wire::SessionKey MakeKey(const std::string& tenant, const std::string& name) {
  wire::SessionKey key;
  key.set_tenant(tenant);
  key.set_name(name);
  return key;
}

absl::Status SessionNotFound(const wire::SessionKey& key) {
  return WithReason(absl::NotFoundError(key.name() + " does not exist"), reasons::kSessionNotFound);
}

std::string DigestOf(const std::vector<std::string>& parts) {
  std::string joined;
  for (const std::string& part : parts) absl::StrAppend(&joined, part.size(), ":", part);
  return Sha256Hex(joined).substr(0, 32);
}

sql::Texts TraitsOf(const std::string& pool, const Labels& labels) {
  sql::Texts traits;
  if (!pool.empty()) traits.push_back(DigestOf({"pool", pool}));
  for (const auto& [key, value] : labels) traits.push_back(DigestOf({"label", key, value}));
  std::ranges::sort(traits);
  return traits;
}

sql::Texts TraitsOf(const v1::SessionSelector& selector) {
  return TraitsOf(selector.pool(), selector.labels());
}

std::string ReportText(absl::string_view text) {
  return absl::StrReplaceAll(MaskCredentials(text), {{absl::string_view("\0", 1), "\uFFFD"}});
}

std::string EnumText(const google::protobuf::EnumDescriptor& type, int value) {
  const auto* found = type.FindValueByNumber(value);
  if (value == 0 || found == nullptr) return value == 0 ? "" : absl::StrCat(value);
  const size_t prefix = type.value(0)->name().size() - absl::string_view("UNSPECIFIED").size();
  return found->name().substr(prefix);
}

absl::Status ParseStored(const std::string& bytes, google::protobuf::MessageLite& message) {
  if (message.ParseFromString(bytes)) return absl::OkStatus();
  return absl::DataLossError("a stored " + message.GetTypeName() + " is damaged");
}

}  // namespace steadyhand::recorder
