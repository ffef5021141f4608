#include "services/recorder/key_finder.h"

#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/lib/auth/roles.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/rpc/credentials.h"
#include "services/recorder/store/api_keys.h"

namespace steadyhand::recorder {
namespace {

absl::StatusOr<std::string> DigestOfKeyIn(const std::filesystem::path& file) {
  constexpr size_t kShortestKey = 32;
  constexpr size_t kMaxFileBytes = 1 << 16;
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(file, kMaxFileBytes));
  const absl::string_view secret = absl::StripAsciiWhitespace(text);
  RETURN_IF_ERROR(Annotate(rpc::CheckKeyText(secret), file.string()));
  if (secret.size() < kShortestKey) {
    return absl::InvalidArgumentError(absl::StrCat(
        file.string(), ": the bootstrap key needs at least ", kShortestKey, " random characters"));
  }
  return Sha256Hex(secret);
}

}  // namespace

absl::StatusOr<auth::FindKey> MakeKeyFinder(sql::Database& database,
                                            const std::filesystem::path& bootstrap_file) {
  std::optional<std::string> bootstrap;
  if (!bootstrap_file.empty()) {
    ASSIGN_OR_RETURN(bootstrap, DigestOfKeyIn(bootstrap_file));
  }
  return auth::FindKey([&database, bootstrap](const std::string& sha256) {
    if (sha256 != bootstrap) return database.Run(FindKey, sha256);
    return absl::StatusOr<v1::ApiKey>(auth::KeyWithEveryRole(kBootstrapOwner));
  });
}

}  // namespace steadyhand::recorder
