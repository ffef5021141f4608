#include "services/recorder/streams.h"

#include <string>

#include <absl/strings/escaping.h>

#include "services/lib/base/masking.h"
#include "services/lib/base/status.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/secrets/view.h"
#include "services/recorder/export/export.h"
#include "services/recorder/store/exchanges.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

constexpr int kBlobChunkBytes = 1 << 20;

absl::Status CallerLeft() { return absl::CancelledError("the caller has gone"); }

// Sends the stored events and moves `read` past them. Returns whether the session has ended.
absl::StatusOr<bool> CatchUp(const Stream<v1::Event>& stream, wire::ReadLogRequest& read) {
  while (true) {
    ASSIGN_OR_RETURN(wire::ReadLogResponse page, stream.backing.database.Run(ReadLog, read));
    secrets::View(stream.pass.key()).Mask(page);
    for (const v1::Event& event : page.events()) {
      if (!stream.writer.Write(event)) return CallerLeft();
      read.set_after_sequence(event.sequence());
    }
    if (page.events().empty() || read.after_sequence() == page.last_sequence()) return page.ended();
  }
}

// A credential can lie across two pieces, so the blob is masked whole.
absl::Status SendMasked(const Stream<v1::BlobChunk>& stream, const wire::ReadBlobRequest& read) {
  ASSIGN_OR_RETURN(const wire::Blob blob,
                   stream.backing.database.Run(ReadBlob, read, 0, rpc::kMaxMessageBytes));
  const std::string masked = MaskCredentials(blob.data());
  for (size_t offset = 0; offset == 0 || offset < masked.size(); offset += kBlobChunkBytes) {
    v1::BlobChunk chunk;
    chunk.set_data(masked.substr(offset, kBlobChunkBytes));
    if (offset == 0) chunk.set_media_type(blob.ref().media_type());
    if (!stream.writer.Write(chunk)) return CallerLeft();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Send(const Stream<v1::Event>& stream, const v1::FollowEventsRequest& request) {
  wire::ReadLogRequest read;
  *read.mutable_session() = MakeKey(stream.pass.key().tenant(), request.session());
  read.set_after_sequence(request.after_sequence());
  NoticeHub::Subscription subscription(stream.backing.hub, read.session());
  while (!stream.context.IsCancelled()) {
    ASSIGN_OR_RETURN(const auto notices, subscription.Await(rpc::kCallerCheckInterval));
    RETURN_IF_ERROR(stream.pass.Renew());
    if (notices.empty()) continue;
    ASSIGN_OR_RETURN(const bool ended, CatchUp(stream, read));
    if (ended) return absl::OkStatus();
  }
  return CallerLeft();
}

absl::Status Send(const Stream<v1::BlobChunk>& stream, const v1::GetBlobRequest& request) {
  wire::ReadBlobRequest read;
  read.set_tenant(stream.pass.key().tenant());
  read.set_sha256(request.sha256());
  for (int64_t offset = 0;; offset += kBlobChunkBytes) {
    ASSIGN_OR_RETURN(wire::Blob piece,
                     stream.backing.database.Run(ReadBlob, read, offset, kBlobChunkBytes));
    ASSIGN_OR_RETURN(const bool masks,
                     secrets::View(stream.pass.key()).MasksBlob(piece.ref().media_type()));
    if (masks) return SendMasked(stream, read);
    v1::BlobChunk chunk;
    chunk.set_data(std::move(*piece.mutable_data()));
    if (offset == 0) chunk.set_media_type(piece.ref().media_type());
    if (!stream.writer.Write(chunk)) return CallerLeft();
    if (offset + kBlobChunkBytes >= piece.ref().size_bytes()) return absl::OkStatus();
  }
}

absl::Status Send(const Stream<v1::BlobChunk>& stream, const v1::ExportSessionRequest& request) {
  v1::BlobChunk chunk;
  chunk.set_media_type("application/x-tar");
  const auto send = [&](absl::string_view piece) {
    RETURN_IF_ERROR(stream.pass.Renew());
    chunk.set_data(piece.data(), piece.size());
    if (!stream.writer.Write(chunk)) return CallerLeft();
    chunk.clear_media_type();
    return absl::OkStatus();
  };
  return ExportSession(stream.backing.database,
                       Author::Caller(stream.backing.signing_key, stream.pass.key()),
                       request.session(), send);
}

// One picture is held at a time.
absl::Status Send(const Stream<v1::ModelExchangeChunk>& stream,
                  const v1::GetModelExchangeRequest& request) {
  using Chunk = v1::ModelExchangeChunk;
  sql::Database& database = stream.backing.database;
  const std::string& tenant = stream.pass.key().tenant();
  ASSIGN_OR_RETURN(const StoredExchange exchange, database.Run(ReadExchange, tenant, request));
  Chunk chunk;
  *chunk.mutable_head() = exchange.head;
  if (!stream.writer.Write(chunk)) return CallerLeft();
  const auto send = [&](std::string* (Chunk::*field)(), absl::string_view bytes) {
    for (size_t offset = 0; offset < bytes.size(); offset += kBlobChunkBytes) {
      *(chunk.*field)() = std::string(bytes.substr(offset, kBlobChunkBytes));
      if (!stream.writer.Write(chunk)) return CallerLeft();
    }
    return absl::OkStatus();
  };
  for (const wire::StoredPiece& piece : exchange.request) {
    std::string bytes = piece.text();
    if (piece.has_picture_sha256()) {
      ASSIGN_OR_RETURN(bytes, database.Run(ReadWholeBlob, tenant, piece.picture_sha256()));
      bytes = absl::Base64Escape(bytes);
    }
    RETURN_IF_ERROR(send(&Chunk::mutable_request, bytes));
  }
  if (exchange.reply_sha256.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string reply,
                   database.Run(ReadWholeBlob, tenant, exchange.reply_sha256));
  return send(&Chunk::mutable_reply, reply);
}

}  // namespace steadyhand::recorder
