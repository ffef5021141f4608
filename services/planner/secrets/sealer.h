#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/session/wire.h"

namespace steadyhand::planner {

// Encrypts bytes for one session with AES-256-GCM, under a key that PostgreSQL never sees.
class Sealer {
 public:
  // Each line of the file is a key. The first seals and any opens, which lets keys be rotated.
  // FAILED_PRECONDITION if there is no usable file.
  static absl::StatusOr<Sealer> Load(const std::string& key_file);

  std::string Seal(const wire::SessionKey& session, absl::string_view plain) const;
  // Fails for another session's bytes, for altered ones, and without the key that sealed them.
  absl::StatusOr<std::string> Open(const wire::SessionKey& session, absl::string_view sealed) const;

  // Whether `Seal` could have returned these bytes, with any key.
  static bool LooksSealed(absl::string_view bytes);

  // A digest that nobody without the key can test guesses against.
  std::string Digest(absl::string_view bytes) const;

 private:
  Sealer() = default;

  std::vector<std::string> keys_;
};

}  // namespace steadyhand::planner
