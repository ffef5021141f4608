#pragma once

#include <string>

#include <absl/status/status.h>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/values.h"
#include "steadyhand/v1/pool.pb.h"

// What rows are looked up by.
namespace steadyhand::recorder {

using Labels = google::protobuf::Map<std::string, std::string>;

// INVALID_ARGUMENT for what cannot be a tenant, a session or a blob's digest.
absl::Status CheckTenant(const std::string& tenant);
absl::Status CheckKey(const wire::SessionKey& key);
absl::Status CheckSha256(const std::string& sha256);

wire::SessionKey MakeKey(const std::string& tenant, const std::string& name);
absl::Status SessionNotFound(const wire::SessionKey& key);

// A short text that stands for a list of any bytes.
std::string DigestOf(const std::vector<std::string>& parts);

// A sorted digest for the pool, unless that is empty, and for each label. A selector matches the
// sessions that have all of its traits.
sql::Texts TraitsOf(const std::string& pool, const Labels& labels);
sql::Texts TraitsOf(const v1::SessionSelector& selector);

// A caller's text for a `text` column, which the views show: masked, and with U+FFFD for NUL.
std::string ReportText(absl::string_view text);

// An enum's value for such a column, such as "FAILED". Empty for the unspecified one.
std::string EnumText(const google::protobuf::EnumDescriptor& type, int value);
template <typename Enum>
std::string EnumText(Enum value) {
  return EnumText(*google::protobuf::GetEnumDescriptor<Enum>(), value);
}

// Parses a stored message. DATA_LOSS if it is damaged.
absl::Status ParseStored(const std::string& bytes, google::protobuf::MessageLite& message);

}  // namespace steadyhand::recorder
