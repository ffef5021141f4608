#include <string>

#include <absl/strings/escaping.h>

#include "services/lib/base/masking.h"
#include "services/lib/base/status.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/rpc/status.h"
#include "services/lib/secrets/view.h"
#include "services/recorder/services.h"
#include "services/recorder/store/exchanges.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"
#include "steadyhand/v1/recorder.grpc.pb.h"

namespace steadyhand::recorder {
namespace {

constexpr int kBlobChunkBytes = 1 << 20;

absl::Status CallerLeft() { return absl::CancelledError("the caller has gone"); }

// No stream keeps a database connection while it writes, so a slow reader holds up nobody.
class RecorderService final : public v1::Recorder::Service {
 public:
  RecorderService(sql::Database& database, NoticeHub& hub, auth::Gate& gate)
      : database_(database), hub_(hub), gate_(gate) {}

  grpc::Status ListSessions(grpc::ServerContext* context, const v1::ListSessionsRequest* request,
                            v1::ListSessionsResponse* response) override {
    return List(recorder::ListSessions, *context, *request, response);
  }

  grpc::Status ListEvents(grpc::ServerContext* context, const v1::ListEventsRequest* request,
                          v1::ListEventsResponse* response) override {
    return List(recorder::ListEvents, *context, *request, response);
  }

  grpc::Status FollowEvents(grpc::ServerContext* context, const v1::FollowEventsRequest* request,
                            grpc::ServerWriter<v1::Event>* writer) override {
    return rpc::ToGrpc(Follow(*context, *request, *writer));
  }

  grpc::Status GetBlob(grpc::ServerContext* context, const v1::GetBlobRequest* request,
                       grpc::ServerWriter<v1::BlobChunk>* writer) override {
    return rpc::ToGrpc(SendBlob(*context, *request, *writer));
  }

  grpc::Status GetModelExchange(grpc::ServerContext* context,
                                const v1::GetModelExchangeRequest* request,
                                grpc::ServerWriter<v1::ModelExchangeChunk>* writer) override {
    return rpc::ToGrpc(SendExchange(*context, *request, *writer));
  }

 private:
  template <typename Work, typename Request, typename Response>
  grpc::Status List(Work work, const grpc::ServerContext& context, const Request& request,
                    Response* response) {
    const absl::StatusOr<auth::Pass> pass = gate_.Admit(context, request);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    absl::StatusOr<Response> page = database_.Run(work, pass->key().tenant(), request);
    if (page.ok()) secrets::View(pass->key()).Mask(*page);
    return rpc::Reply(std::move(page), response);
  }

  absl::Status Follow(const grpc::ServerContext& context, const v1::FollowEventsRequest& request,
                      grpc::ServerWriter<v1::Event>& writer) {
    ASSIGN_OR_RETURN(auth::Pass pass, gate_.Admit(context, request));
    wire::ReadLogRequest read;
    *read.mutable_session() = MakeKey(pass.key().tenant(), request.session());
    read.set_after_sequence(request.after_sequence());
    NoticeHub::Subscription subscription(hub_, read.session());
    while (!context.IsCancelled()) {
      ASSIGN_OR_RETURN(const auto notices, subscription.Await(rpc::kCallerCheckInterval));
      RETURN_IF_ERROR(pass.Renew());
      if (notices.empty()) continue;
      ASSIGN_OR_RETURN(const bool ended, CatchUp(read, secrets::View(pass.key()), writer));
      if (ended) return absl::OkStatus();
    }
    return CallerLeft();
  }

  // Sends the stored events and moves `read` past them. Returns whether the session has ended.
  absl::StatusOr<bool> CatchUp(wire::ReadLogRequest& read, const secrets::View& view,
                               grpc::ServerWriter<v1::Event>& writer) {
    while (true) {
      ASSIGN_OR_RETURN(wire::ReadLogResponse page, database_.Run(ReadLog, read));
      view.Mask(page);
      for (const v1::Event& event : page.events()) {
        if (!writer.Write(event)) return CallerLeft();
        read.set_after_sequence(event.sequence());
      }
      if (page.events().empty() || read.after_sequence() == page.last_sequence()) {
        return page.ended();
      }
    }
  }

  absl::Status SendBlob(const grpc::ServerContext& context, const v1::GetBlobRequest& request,
                        grpc::ServerWriter<v1::BlobChunk>& writer) {
    ASSIGN_OR_RETURN(const auth::Pass pass, gate_.Admit(context, request));
    wire::ReadBlobRequest read;
    read.set_tenant(pass.key().tenant());
    read.set_sha256(request.sha256());
    for (int64_t offset = 0;; offset += kBlobChunkBytes) {
      ASSIGN_OR_RETURN(wire::Blob piece, database_.Run(ReadBlob, read, offset, kBlobChunkBytes));
      ASSIGN_OR_RETURN(const bool masks,
                       secrets::View(pass.key()).MasksBlob(piece.ref().media_type()));
      if (masks) return SendMasked(read, writer);
      v1::BlobChunk chunk;
      chunk.set_data(std::move(*piece.mutable_data()));
      if (offset == 0) chunk.set_media_type(piece.ref().media_type());
      if (!writer.Write(chunk)) return CallerLeft();
      if (offset + kBlobChunkBytes >= piece.ref().size_bytes()) return absl::OkStatus();
    }
  }

  // A credential can lie across two pieces, so the blob is masked whole.
  absl::Status SendMasked(const wire::ReadBlobRequest& read,
                          grpc::ServerWriter<v1::BlobChunk>& writer) {
    ASSIGN_OR_RETURN(const wire::Blob blob,
                     database_.Run(ReadBlob, read, 0, rpc::kMaxMessageBytes));
    const std::string masked = MaskCredentials(blob.data());
    for (size_t offset = 0; offset == 0 || offset < masked.size(); offset += kBlobChunkBytes) {
      v1::BlobChunk chunk;
      chunk.set_data(masked.substr(offset, kBlobChunkBytes));
      if (offset == 0) chunk.set_media_type(blob.ref().media_type());
      if (!writer.Write(chunk)) return CallerLeft();
    }
    return absl::OkStatus();
  }

  // One picture is held at a time.
  absl::Status SendExchange(const grpc::ServerContext& context,
                            const v1::GetModelExchangeRequest& request,
                            grpc::ServerWriter<v1::ModelExchangeChunk>& writer) {
    using Chunk = v1::ModelExchangeChunk;
    ASSIGN_OR_RETURN(const auth::Pass pass, gate_.Admit(context, request));
    const std::string& tenant = pass.key().tenant();
    ASSIGN_OR_RETURN(const StoredExchange exchange, database_.Run(ReadExchange, tenant, request));
    Chunk chunk;
    *chunk.mutable_head() = exchange.head;
    if (!writer.Write(chunk)) return CallerLeft();
    const auto send = [&](std::string* (Chunk::*field)(), absl::string_view bytes) {
      for (size_t offset = 0; offset < bytes.size(); offset += kBlobChunkBytes) {
        *(chunk.*field)() = std::string(bytes.substr(offset, kBlobChunkBytes));
        if (!writer.Write(chunk)) return CallerLeft();
      }
      return absl::OkStatus();
    };
    for (const wire::StoredPiece& piece : exchange.request) {
      std::string bytes = piece.text();
      if (piece.has_picture_sha256()) {
        ASSIGN_OR_RETURN(bytes, database_.Run(ReadWholeBlob, tenant, piece.picture_sha256()));
        bytes = absl::Base64Escape(bytes);
      }
      RETURN_IF_ERROR(send(&Chunk::mutable_request, bytes));
    }
    if (exchange.reply_sha256.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::string reply,
                     database_.Run(ReadWholeBlob, tenant, exchange.reply_sha256));
    return send(&Chunk::mutable_reply, reply);
  }

  sql::Database& database_;
  NoticeHub& hub_;
  auth::Gate& gate_;
};

}  // namespace

std::shared_ptr<grpc::Service> MakeRecorderService(sql::Database& database, NoticeHub& hub,
                                                   auth::Gate& gate) {
  return std::make_shared<RecorderService>(database, hub, gate);
}

}  // namespace steadyhand::recorder
