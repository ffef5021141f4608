#include "clients/cli/evidence/entries.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/text_file.h"
#include "services/lib/rpc/wire_shape.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kMaxKeyFileBytes = 1 << 20;

std::string WithRemark(const std::string& words, const std::string& remark) {
  return remark.empty() ? words : words + ": " + remark;
}

std::string KeptFor(bool limited, const google::protobuf::Duration& time) {
  return limited ? "for " + absl::FormatDuration(FromProto(time)) : "without a limit";
}

std::string EntryWords(const v1::LedgerEntry& entry) {
  switch (entry.kind_case()) {
    case v1::LedgerEntry::kSessionSealed:
      return absl::StrCat(
          "sealed: ",
          EnumWords(v1::SessionState_Name(entry.session_sealed().state()), "SESSION_STATE_"), ", ",
          entry.session_sealed().last_sequence(), " events");
    case v1::LedgerEntry::kSessionResolved:
      return WithRemark("resolved as " + DescribeFinding(entry.session_resolved().commit()),
                        entry.session_resolved().note());
    case v1::LedgerEntry::kSessionExported:
      return "exported";
    case v1::LedgerEntry::kImagesExpired:
      return "images expired";
    case v1::LedgerEntry::kSessionDeleted:
      return WithRemark(entry.session_deleted().expired() ? "deleted by retention" : "deleted",
                        entry.session_deleted().reason());
    case v1::LedgerEntry::kLegalHoldChanged:
      return WithRemark(
          entry.legal_hold_changed().held() ? "legal hold placed" : "legal hold lifted",
          entry.legal_hold_changed().reason());
    case v1::LedgerEntry::kRetentionChanged: {
      const v1::Retention& kept = entry.retention_changed();
      return absl::StrCat("retention set: images ", KeptFor(kept.has_images(), kept.images()),
                          ", events ", KeptFor(kept.has_events(), kept.events()));
    }
    case v1::LedgerEntry::kSigningKeyAdded:
      return "first use of the signing key " + entry.key_id();
    case v1::LedgerEntry::kApiKeyChanged: {
      const v1::ApiKey& key = entry.api_key_changed();
      return absl::StrCat(key.name(), " of ", key.owner(),
                          key.has_revoke_time() ? " revoked" : " made");
    }
    default:
      return "damaged, or of a kind that needs a newer steadyhand";
  }
}

}  // namespace

absl::StatusOr<evidence::PublicKeys> ReadPublicKeys(const std::vector<std::string>& files) {
  evidence::PublicKeys keys;
  for (const std::string& file : files) {
    const absl::StatusOr<std::string> pem = ReadTextFile(file, kMaxKeyFileBytes);
    const absl::Status added = pem.ok() ? Annotate(keys.AddPem(*pem), file) : pem.status();
    if (!added.ok()) return Annotate(absl::InvalidArgumentError(added.message()), "--public-key");
  }
  return keys;
}

absl::StatusOr<v1::LedgerEntry> OpenEntry(const evidence::PublicKeys& keys, const std::string& body,
                                          const std::string& signature) {
  v1::LedgerEntry entry;
  if (!rpc::CheckWireShape(body, *v1::LedgerEntry::descriptor()).ok() ||
      !entry.ParseFromString(body)) {
    return absl::DataLossError("it is not a ledger entry");
  }
  RETURN_IF_ERROR(keys.Verify(entry.key_id(), evidence::kLedgerPurpose, body, signature));
  return entry;
}

LedgerReader::LedgerReader(const Recorder& recorder, const std::string& session)
    : recorder_(recorder) {
  request_.set_session(session);
  request_.set_page_size(1000);
}

absl::Status LedgerReader::ReadOn(absl::FunctionRef<absl::Status(const v1::SignedEntry&)> visit) {
  while (true) {
    ASSIGN_OR_RETURN(const auto page, recorder_.Call(&Recorder::Stub::ListLedger, request_));
    while (visited_ < page.entries_size()) RETURN_IF_ERROR(visit(page.entries(visited_++)));
    if (page.next_page_token().empty()) return absl::OkStatus();
    request_.set_page_token(page.next_page_token());
    visited_ = 0;
  }
}

std::string FormatUtc(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S UTC", FromProto(time), absl::UTCTimeZone());
}

std::string DescribeEntry(const v1::LedgerEntry& entry) { return OneLine(EntryWords(entry), 200); }

}  // namespace steadyhand::cli
