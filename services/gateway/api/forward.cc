#include "services/gateway/api/forward.h"

#include "services/gateway/api/event_stream.h"
#include "services/gateway/api/messages.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/file_limits.h"
#include "services/lib/session/names.h"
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

// Holds one piece at a time. After a failure the answer lacks its end, which the client notices.
absl::Status Download(const Upstreams& upstreams, const Method& method, const Caller& caller,
                      const pb::Message& request,
                      absl::FunctionRef<Response(const std::string& media_type)> head,
                      Exchange& exchange) {
  ASSIGN_OR_RETURN(const auto call, UpstreamCall::Start(upstreams, method, caller));
  call->Write(request);
  call->EndRequests();
  for (v1::BlobChunk chunk; call->Read(chunk);) {
    if (exchange.status() == 0) RETURN_IF_ERROR(exchange.Begin(head(chunk.media_type())));
    RETURN_IF_ERROR(exchange.Continue(chunk.data()));
  }
  RETURN_IF_ERROR(call->Finish());
  if (exchange.status() == 0) RETURN_IF_ERROR(exchange.Begin(head("")));
  exchange.End();
  return absl::OkStatus();
}

absl::Status Export(const Upstreams& upstreams, const Method& method, const Caller& caller,
                    const v1::ExportSessionRequest& request, Exchange& exchange) {
  if (!exchange.has_chunks()) {
    return absl::InvalidArgumentError(
        "an export needs HTTP/1.1, also from a proxy: in HTTP/1.0, one that broke off would look "
        "complete");
  }
  // This also makes the name fit for a header.
  RETURN_IF_ERROR(CheckSessionName(request.session()));
  const std::string id = request.session().substr(request.session().find('/') + 1);
  const auto head = [&](const std::string&) -> Response {
    return {.content_type = kArchiveMediaType,
            .headers = {{"Content-Disposition", "attachment; filename=\"" + id + ".tar\""},
                        {"X-Accel-Buffering", "no"}}};
  };
  return Download(upstreams, method, caller, request, head, exchange);
}

}  // namespace

absl::Status Forward(const Upstreams& upstreams, const Method& method, const Caller& caller,
                     Exchange& exchange) {
  const std::unique_ptr<pb::Message> response = NewMessage(*method.descriptor->output_type());
  if (method.raw_body != nullptr) {
    RETURN_IF_ERROR(Upload(upstreams, method, caller, exchange, *response));
  } else {
    ASSIGN_OR_RETURN(const auto request, ReadRequest(method, exchange));
    if (method.exports) {
      return Export(upstreams, method, caller,
                    dynamic_cast<const v1::ExportSessionRequest&>(*request), exchange);
    }
    if (method.sends_events) {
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
  v1::GetBlobRequest request;
  request.set_sha256(ToValidUtf8(sha256));
  return Download(upstreams, *FindMethod("Recorder/GetBlob"), caller, request, BlobHead, exchange);
}

}  // namespace steadyhand::gateway
