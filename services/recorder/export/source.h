#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/functional/function_ref.h>

#include "services/lib/session/wire.h"
#include "services/recorder/export/tar_writer.h"
#include "services/recorder/sql/database.h"
#include "services/recorder/store/ledger.h"
#include "steadyhand/internal/v1/common.pb.h"
#include "steadyhand/v1/event.pb.h"

namespace steadyhand::recorder {

// Reads one ended session as it is stored, damaged or not, a page at a time. No visitor runs while
// a connection is held. ABORTED: the session was deleted, or changed, since `Begin`.
class ExportSource {
 public:
  struct Event {
    int64_t sequence = 0;
    absl::string_view bytes;
    std::string sha256;

    // With its hash. Nothing if the bytes are no event.
    std::optional<v1::Event> Parse() const;
  };
  struct Blob {
    std::string sha256;
    int64_t size_bytes = 0;
    // Whether an event names it as a picture.
    bool picture = false;
  };

  // Notes the export in the ledger. `database` outlives the result.
  static absl::StatusOr<ExportSource> Begin(sql::Database& database, const Author& author,
                                            const std::string& session);

  const v1::LedgerEntry& export_entry() const { return export_entry_.entry(); }

  // Every pass gives the same events, or fails at its end.
  absl::Status ForEachEvent(absl::FunctionRef<absl::Status(const Event&)> visit);
  // Each stored blob that the events name, once, apart from expired pictures.
  absl::Status ForEachBlob(absl::FunctionRef<absl::Status(const Blob&)> visit);
  // In pieces, all but the last of which have a multiple of three bytes.
  absl::Status Read(const Blob& blob, ByteSink sink) const;
  // The session's entries, up to that of this export.
  absl::Status ForEachEntry(absl::FunctionRef<absl::Status(const v1::SignedEntry&)> visit) const;
  // Fails if the session was deleted, or its images expired, since `Begin`.
  absl::Status CheckKept() const;
  absl::Status Changed() const;

 private:
  ExportSource(sql::Database& database, wire::SessionKey key)
      : database_(&database), key_(std::move(key)) {}

  absl::StatusOr<sql::Rows> Query(const std::string& statement,
                                  std::initializer_list<sql::Parameter> parameters) const;

  sql::Database* database_;
  wire::SessionKey key_;
  int64_t id_ = 0;
  bool images_expired_ = false;
  v1::SignedEntry export_entry_;
  // Of all that the first pass over the events gave.
  std::string log_digest_;
};

}  // namespace steadyhand::recorder
