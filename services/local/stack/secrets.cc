#include "services/local/stack/secrets.h"

#include <sys/stat.h>

#include <cerrno>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/evidence/signing.h"
#include "services/lib/rpc/credentials.h"
#include "services/local/trust/authority.h"

namespace steadyhand::local {
namespace {

constexpr size_t kMaxKeyFileBytes = 64 << 10;

absl::StatusOr<std::string> KeptApiKey(const std::filesystem::path& file) {
  if (access(file.c_str(), F_OK) != 0) {
    RETURN_IF_ERROR(WriteFile(file, "shk_" + RandomHex(32) + "\n", 0600));
  }
  ASSIGN_OR_RETURN(std::string key, ReadTextFile(file, kMaxKeyFileBytes));
  absl::StripAsciiWhitespace(&key);
  return key;
}

absl::Status KeepSigningKey(const Folder& folder) {
  const std::filesystem::path file = folder.signing_key_file();
  if (access(file.c_str(), F_OK) != 0) {
    ASSIGN_OR_RETURN(const auto made, evidence::SigningKey::Generate());
    RETURN_IF_ERROR(WriteFile(file, made.PrivatePem(), 0600));
  }
  ASSIGN_OR_RETURN(const std::string pem, ReadTextFile(file, kMaxKeyFileBytes));
  const auto key = evidence::SigningKey::FromPem(pem);
  if (!key.ok()) return Annotate(key.status(), file.string());
  // What an earlier key signed still needs that key's public half.
  std::string published;
  if (access(folder.public_keys_file().c_str(), F_OK) == 0) {
    ASSIGN_OR_RETURN(published, ReadFile(folder.public_keys_file()));
  }
  if (absl::StrContains(published, key->PublicPem())) return absl::OkStatus();
  return WriteFile(folder.public_keys_file(), key->PublicPem() + published);
}

}  // namespace

absl::StatusOr<std::string> PrepareSecrets(const Folder& folder) {
  const std::filesystem::path trust = folder.trust();
  if ((mkdir(trust.c_str(), 0700) != 0 && errno != EEXIST) || chmod(trust.c_str(), 0700) != 0) {
    return absl::ErrnoToStatus(errno, "cannot make " + trust.string() + " a private folder");
  }
  ASSIGN_OR_RETURN(const Authority authority, Authority::Create());
  RETURN_IF_ERROR(authority.Issue(rpc::kPlannerIdentity, folder.TlsDirOf("planner")));
  RETURN_IF_ERROR(authority.Issue(rpc::kRecorderIdentity, folder.TlsDirOf("recorder")));
  RETURN_IF_ERROR(authority.Issue(rpc::kExecutorIdentity, folder.TlsDirOf("executor")));
  if (access(folder.sealing_key_file().c_str(), F_OK) != 0) {
    RETURN_IF_ERROR(WriteFile(folder.sealing_key_file(), RandomHex(32) + "\n", 0600));
  }
  RETURN_IF_ERROR(KeepSigningKey(folder));
  return KeptApiKey(folder.api_key_file());
}

}  // namespace steadyhand::local
