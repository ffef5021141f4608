#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "services/lib/secrets/placeholders.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/config.pb.h"

namespace steadyhand::planner {

// Whether the session has secrets, or a browser that signs in.
bool HidesValues(const v1::SessionSpec& spec);

// Keeps one session's secrets out of the database, and finds them again. Files are read at each
// call, so a changed mount needs no restart. No error holds a value.
class Vault {
 public:
  // With their values.
  struct Contents {
    secrets::Secrets secrets;
    v1::BrowserSettings browser;
  };

  Vault(const wire::SecretsConfig& config, wire::SessionKey session)
      : config_(config), session_(std::move(session)) {}

  // Checks a new session's secrets, takes their values out of all of `spec`, and returns those that
  // came with it, sealed, together with the browser's cookies, headers and token. After an error,
  // too, none of these in `spec` has its `value`.
  absl::StatusOr<std::string> Deposit(v1::SessionSpec& spec) const;
  // Finds the values in what `Deposit` returned and in the tenant's folder.
  absl::StatusOr<Contents> Withdraw(secrets::Secrets declared, v1::BrowserSettings browser,
                                    const std::string& sealed) const;

  // Makes a caller's later words fit for the inbox. Only the session's owner has the values that
  // they may hold, so they wait there sealed. The request's `digest` becomes unguessable.
  absl::Status SealWords(const v1::SessionSpec& spec, google::protobuf::Message& words,
                         std::string& digest) const;
  // The same, whatever secrets the session has. It needs a sealing key.
  absl::Status Seal(google::protobuf::Message& words, std::string& digest) const;
  // Undoes either, and returns whether it could. The words are still to be scrubbed.
  bool OpenWords(google::protobuf::Message& words) const;

 private:
  absl::StatusOr<std::string> ReadMounted(const std::string& name) const;
  absl::Status FillMounted(secrets::Secrets& all) const;

  const wire::SecretsConfig& config_;
  wire::SessionKey session_;
};

}  // namespace steadyhand::planner
