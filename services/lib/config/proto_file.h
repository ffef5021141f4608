#pragma once

#include <filesystem>

#include <absl/status/status.h>
#include <absl/strings/string_view.h>
#include <google/protobuf/message.h>

namespace steadyhand::config {

inline constexpr size_t kMaxFileBytes = size_t{4} << 20;

// Replaces `message` with what `text` says in YAML or JSON, in UTF-8 or, after a byte order mark,
// UTF-16. Keys are snake_case or camelCase, enum values have any case and may lack their prefix,
// and durations read like "90s" or "1h30m". The field's type decides what a value means, so `no`
// and `007` stay text where text is expected.
//
// An error is INVALID_ARGUMENT, reads "`source_name`:LINE: cause", and leaves `message` alone.
absl::Status ParseProto(absl::string_view text, absl::string_view source_name,
                        google::protobuf::Message& message);

// The same for a file.
absl::Status ReadProtoFile(const std::filesystem::path& path, google::protobuf::Message& message);

}  // namespace steadyhand::config
