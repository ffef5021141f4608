#pragma once

#include <cstdint>
#include <string>

#include <absl/strings/str_format.h>
#include <absl/strings/string_view.h>

// The members of an exported session's archive, which docs/evidence.md describes.
namespace steadyhand::evidence {

inline constexpr int kFormatVersion = 1;
inline constexpr absl::string_view kManifestPurpose = "steadyhand export manifest\n";

inline constexpr char kManifestMember[] = "manifest.json";
inline constexpr char kManifestSignatureMember[] = "manifest.sig";
inline constexpr char kSessionMember[] = "session.json";
inline constexpr char kEventTextMember[] = "events.jsonl";
inline constexpr char kEventDigestsMember[] = "events.sha256";
inline constexpr char kReportMember[] = "report.html";

inline std::string EventMember(int64_t sequence) {
  return absl::StrFormat("events/%06d.pb", sequence);
}
inline std::string BlobMember(const std::string& sha256) { return "blobs/" + sha256; }
// `place` counts the archive's entries, from 1.
inline std::string EntryMember(int64_t place) { return absl::StrFormat("ledger/%06d.pb", place); }
inline std::string EntrySignatureMember(int64_t place) {
  return absl::StrFormat("ledger/%06d.sig", place);
}

}  // namespace steadyhand::evidence
