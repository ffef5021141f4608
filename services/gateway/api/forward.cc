#include "services/gateway/api/forward.h"

#include "services/gateway/api/event_stream.h"
#include "services/gateway/api/messages.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/file_limits.h"
#include "steadyhand/v1/recorder.pb.h"

namespace steadyhand::gateway {
namespace {

namespace pb = google::protobuf;

absl::Status Upload(const Upstreams& upstreams, const Method& method, const Caller& caller,
                    Exchange& exchange, pb::Message& response) {
  ASSIGN_OR_RETURN(const auto call, UpstreamCall::Start(upstreams, method, caller));
  const std::unique_ptr<pb::Message> request = NewMessage(*method.descriptor->input_type());
  bool refused = false;
  const absl::Status read = exchange.ReadBody(kMaxSessionFileBytes, [&](absl::string_view piece) {
    request->GetReflection()->SetString(request.get(), method.raw_body, std::string(piece));
    refused = !call->Write(*request);
    return refused ? absl::AbortedError("") : absl::OkStatus();
  });
  return read.ok() || refused ? call->AwaitAnswer(response) : read;
}

// A blob's bytes and type may come from a desktop, so a browser gets to show only pictures.
Response BlobHead(const std::string& media_type) {
  if (media_type == "image/png" || media_type == "image/jpeg") {
    return {.content_type = media_type,
            .cache_control = "private, max-age=3600, immutable",
            .headers = {{"Vary", "Authorization, Cookie"}}};
  }
  return {.content_type = kFileMediaType, .headers = {{"Content-Disposition", "attachment"}}};
}

}  // namespace

absl::Status Forward(const Upstreams& upstreams, const Method& method, const Caller& caller,
                     Exchange& exchange) {
  const std::unique_ptr<pb::Message> response = NewMessage(*method.descriptor->output_type());
  if (method.raw_body != nullptr) {
    RETURN_IF_ERROR(Upload(upstreams, method, caller, exchange, *response));
  } else {
    ASSIGN_OR_RETURN(const auto request, ReadRequest(method, exchange));
    if (method.descriptor->server_streaming()) {
      return StreamEvents(upstreams, method, caller, *request, exchange);
    }
    RETURN_IF_ERROR(CallUpstream(upstreams, method, caller, *request, *response));
  }
  ASSIGN_OR_RETURN(std::string json, ToJson(*response));
  exchange.Send({.body = std::move(json)});
  return absl::OkStatus();
}

absl::Status ForwardBlob(const Upstreams& upstreams, absl::string_view sha256, const Caller& caller,
                         Exchange& exchange) {
  ASSIGN_OR_RETURN(const auto call,
                   UpstreamCall::Start(upstreams, *FindMethod("Recorder/GetBlob"), caller));
  v1::GetBlobRequest request;
  request.set_sha256(ToValidUtf8(sha256));
  call->Write(request);
  call->EndRequests();
  for (v1::BlobChunk chunk; call->Read(chunk);) {
    if (exchange.status() == 0) RETURN_IF_ERROR(exchange.Begin(BlobHead(chunk.media_type())));
    RETURN_IF_ERROR(exchange.Continue(chunk.data()));
  }
  RETURN_IF_ERROR(call->Finish());
  if (exchange.status() == 0) RETURN_IF_ERROR(exchange.Begin(BlobHead("")));
  exchange.End();
  return absl::OkStatus();
}

}  // namespace steadyhand::gateway
