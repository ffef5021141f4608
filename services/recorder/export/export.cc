#include "services/recorder/export/export.h"

#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <google/protobuf/util/json_util.h>

#include "services/lib/base/status.h"
#include "services/lib/evidence/digest.h"
#include "services/lib/evidence/format.h"
#include "services/lib/json/json.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/recorder/export/report.h"
#include "services/recorder/export/source.h"

namespace steadyhand::recorder {
namespace {

// "{}" for a message that has no JSON form, such as one with a time out of range.
std::string JsonOf(const google::protobuf::Message& message, bool indented = false) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = indented;
  std::string json;
  const bool ok = google::protobuf::util::MessageToJsonString(message, &json, options).ok();
  return ok ? EscapeMarkup(json) : "{}";
}

std::string TextLine(const ExportSource::Event& stored) {
  const std::string json = JsonOf(stored.Parse().value_or(v1::Event()));
  return json == "{}" ? absl::StrCat(R"({"sequence":")", stored.sequence, "\"}\n") : json + "\n";
}

// As sha256sum prints it.
std::string DigestLine(const ExportSource::Event& stored) {
  return absl::StrCat(stored.sha256, "  ", evidence::EventMember(stored.sequence), "\n");
}

// A tar header gives its member's size, so each part measures what a later one writes.
class Exporter {
 public:
  Exporter(ExportSource source, ByteSink send)
      : source_(std::move(source)), tar_(send, FromProto(source_.export_entry().time())) {}

  absl::Status Write(const evidence::SigningKey& key) {
    RETURN_IF_ERROR(AddEvents());
    RETURN_IF_ERROR(AddLedger());
    RETURN_IF_ERROR(AddBlobs());
    RETURN_IF_ERROR(AddListed(evidence::kSessionMember, JsonOf(session_, /*indented=*/true)));
    RETURN_IF_ERROR(AddLines(evidence::kEventDigestsMember, digest_bytes_, DigestLine));
    RETURN_IF_ERROR(AddLines(evidence::kEventTextMember, text_bytes_, TextLine));
    RETURN_IF_ERROR(AddReport());
    RETURN_IF_ERROR(AddManifest(key));
    return tar_.Finish();
  }

 private:
  using Line = std::string (*)(const ExportSource::Event&);

  absl::Status AddListed(const std::string& name, absl::string_view bytes) {
    ASSIGN_OR_RETURN(listed_[name], tar_.Add(name, bytes));
    return absl::OkStatus();
  }

  absl::Status AddEvents() {
    return source_.ForEachEvent([&](const ExportSource::Event& stored) {
      if (const std::optional<v1::Event> event = stored.Parse()) Apply(session_, *event);
      text_bytes_ += std::ssize(TextLine(stored));
      digest_bytes_ += std::ssize(DigestLine(stored));
      return tar_.Add(evidence::EventMember(stored.sequence), stored.bytes).status();
    });
  }

  absl::Status AddLedger() {
    int64_t place = 0;
    return source_.ForEachEntry([&](const v1::SignedEntry& stored) {
      const v1::LedgerEntry& entry = stored.entry();
      if (entry.has_session_resolved()) *session_.mutable_resolution() = entry.session_resolved();
      if (entry.has_legal_hold_changed())
        session_.set_legal_hold(entry.legal_hold_changed().held());
      if (entry.has_images_expired()) session_.set_images_expired(true);
      newest_entries_[entry.kind_case()] = JsonOf(entry);
      RETURN_IF_ERROR(AddListed(evidence::EntryMember(++place), stored.body()));
      return AddListed(evidence::EntrySignatureMember(place), stored.signature());
    });
  }

  absl::Status AddBlobs() {
    return source_.ForEachBlob([&](const ExportSource::Blob& blob) -> absl::Status {
      ASSIGN_OR_RETURN(const std::string digest,
                       tar_.Add(evidence::BlobMember(blob.sha256), blob.size_bytes,
                                [&](ByteSink sink) { return source_.Read(blob, sink); }));
      if (!blob.picture) return absl::OkStatus();
      picture_bytes_ += EmbeddedSize(blob);
      pictures_.Add(blob.sha256 + digest);
      return absl::OkStatus();
    });
  }

  absl::Status WriteLines(Line line, ByteSink sink) {
    return source_.ForEachEvent(
        [&](const ExportSource::Event& event) { return sink(line(event)); });
  }

  absl::Status AddLines(const std::string& name, int64_t size, Line line) {
    ASSIGN_OR_RETURN(listed_[name],
                     tar_.Add(name, size, [&](ByteSink sink) { return WriteLines(line, sink); }));
    return absl::OkStatus();
  }

  // Fails unless they are the ones in blobs/, which are those that get verified.
  absl::Status WritePictures(ByteSink sink) {
    evidence::Digest all;
    RETURN_IF_ERROR(source_.ForEachBlob([&](const ExportSource::Blob& blob) {
      if (!blob.picture) return absl::OkStatus();
      evidence::Digest one;
      RETURN_IF_ERROR(Embed(source_, blob, sink, [&](absl::string_view piece) { one.Add(piece); }));
      all.Add(blob.sha256 + one.Finish());
      return absl::OkStatus();
    }));
    return all.Finish() == pictures_.Finish() ? absl::OkStatus() : source_.Changed();
  }

  absl::Status AddReport() {
    const auto json_of = [](std::string* out, const auto& entry) { out->append(entry.second); };
    const std::string opening =
        ReportOpening(absl::StrCat(R"({"session":)", JsonOf(session_), R"(,"ledger":[)",
                                   absl::StrJoin(newest_entries_, ",", json_of), "]}"));
    const std::string player = ReportPlayer();
    const int64_t size = std::ssize(opening) + text_bytes_ + std::ssize(player) + picture_bytes_;
    const auto write = [&](ByteSink sink) {
      RETURN_IF_ERROR(sink(opening));
      RETURN_IF_ERROR(WriteLines(TextLine, sink));
      RETURN_IF_ERROR(sink(player));
      return WritePictures(sink);
    };
    ASSIGN_OR_RETURN(listed_[evidence::kReportMember],
                     tar_.Add(evidence::kReportMember, size, write));
    return absl::OkStatus();
  }

  absl::Status AddManifest(const evidence::SigningKey& key) {
    const Json manifest = {{"format", evidence::kFormatVersion},
                           {"tenant", source_.export_entry().tenant()},
                           {"session", source_.export_entry().session()},
                           {"keyId", key.id()},
                           {"files", listed_}};
    const std::string text = manifest.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    ASSIGN_OR_RETURN(const std::string signature, key.Sign(evidence::kManifestPurpose, text));
    RETURN_IF_ERROR(tar_.Add(evidence::kManifestMember, text).status());
    return tar_.Add(evidence::kManifestSignatureMember, signature).status();
  }

  ExportSource source_;
  TarWriter tar_;
  // From the events and the ledger, which get verified, and not from the stored summary.
  v1::Session session_;
  // As JSON, by kind.
  std::map<int, std::string> newest_entries_;
  // The digests of the members that the manifest lists.
  std::map<std::string, std::string> listed_;
  evidence::Digest pictures_;
  int64_t text_bytes_ = 0;
  int64_t digest_bytes_ = 0;
  int64_t picture_bytes_ = 0;
};

}  // namespace

absl::Status ExportSession(sql::Database& database, const Author& author,
                           const std::string& session, ByteSink send) {
  ASSIGN_OR_RETURN(ExportSource source, ExportSource::Begin(database, author, session));
  return Exporter(std::move(source), send).Write(author.key);
}

}  // namespace steadyhand::recorder
