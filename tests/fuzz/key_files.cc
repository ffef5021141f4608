// A file with keys: for signing the ledger, for webhooks, or for AWS.

#include "services/lib/evidence/signing.h"
#include "services/planner/providers/credentials.h"
#include "services/planner/webhooks/letter.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void CheckLedgerKeys(absl::string_view pem) {
  Accepted(evidence::PublicKeys().AddPem(pem));
  const auto key = evidence::SigningKey::FromPem(pem);
  if (!Accepted(key)) return;
  evidence::PublicKeys trusted;
  RequireOk(trusted.AddPem(key->PublicPem()));
  RequireOk(trusted.Verify(key->id(), "purpose", "text", RequireOk(key->Sign("purpose", "text"))));
}

void CheckAwsProfile(const MemoryFile& file) {
  static http::Client client;
  wire::ProviderConfig config;
  config.set_credentials_file(file.path());
  const auto no_variables = [](const std::string&) { return ""; };
  Accepted(planner::NewAwsCredentials(config, no_variables, client)->Check());
}

}  // namespace

void FuzzKeyFiles(absl::string_view input) {
  CheckLedgerKeys(input);
  const MemoryFile file(input);
  CheckAwsProfile(file);
  if (const auto keys = planner::ReadSigningKeys(file.path()); Accepted(keys)) {
    Require(!keys->empty() && keys->front().size() >= 24, "a webhook's key is long enough");
  }
}

}  // namespace steadyhand::fuzz
