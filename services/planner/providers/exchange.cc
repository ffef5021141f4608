#include "services/planner/providers/exchange.h"

#include <optional>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include "services/lib/base/wait.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/time.h"
#include "services/planner/dialects/dialect.h"
#include "services/planner/http/reply_stream.h"
#include "services/planner/http/retry.h"
#include "services/planner/providers/failures.h"

namespace steadyhand::planner {
namespace {

// 128,000 tokens streamed one to an event take about 17 MB.
constexpr size_t kMaxResponseBytes = size_t{32} << 20;
// The APIs' own limit on a call.
constexpr absl::Duration kLongestCall = absl::Hours(1);
constexpr absl::Duration kLongestUnstreamedSilence = absl::Minutes(10);

struct Received {
  http::ResponseHead head;
  std::string body;
  absl::Status status;

  absl::string_view MediaType() const {
    return http::ReplyStream::MediaTypeOf(head.Header("content-type"));
  }
};

Received Receive(http::Client& client, const http::Request& request, ReplyDecoder& decoder,
                 Throttle::Ticket& ticket, const std::stop_token& stop) {
  Received received;
  std::optional<http::ReplyStream> stream;
  const auto on_body = [&](absl::string_view bytes) {
    if (received.body.size() + bytes.size() > kMaxResponseBytes) {
      return absl::UnavailableError("the reply is larger than 32 MiB");
    }
    // Now, since they are out of date when a long reply ends.
    if (received.body.empty()) ticket.NoteAllowances(ReadAllowances(received.head, absl::Now()));
    if (received.body.empty() && received.head.status == 200 &&
        http::ReplyStream::IsStream(received.MediaType())) {
      stream.emplace(received.MediaType());
    }
    absl::StrAppend(&received.body, bytes);
    if (!stream) return absl::OkStatus();
    return stream->Feed(bytes, [&](absl::string_view event) { return decoder.TakeEvent(event); });
  };
  received.status = client.Send(request, received.head, on_body, stop);
  if (!stream) {
    if (received.status.ok() && received.head.status < 300) {
      received.status = decoder.TakeWhole(received.body);
    }
  } else if (absl::Status error = ErrorAfterEvents(received.body); !error.ok()) {
    received.status = std::move(error);
  }
  return received;
}

// An error can quote the request's headers, as AWS does when a signature is wrong.
void HideCredentials(const http::Request& request, std::string& body) {
  constexpr size_t kShortestCredential = 8;
  for (const std::string& header : request.headers) {
    const std::string value = header.substr(header.rfind(' ') + 1);
    if (value.size() < kShortestCredential || absl::StartsWith(header, "content-type") ||
        absl::StartsWith(header, "anthropic-")) {
      continue;
    }
    absl::StrReplaceAll(
        {{value, "[hidden]"}, {absl::StrReplaceAll(value, {{"/", "\\/"}}), "[hidden]"}}, &body);
  }
}

v1::BlobRef Keep(Answer& answer, std::string bytes, absl::string_view media_type) {
  return answer.blobs.emplace_back(MakeBlob(std::move(bytes), media_type)).ref();
}

// Sets the pause before the next try.
v1::ModelCallFailed Recorded(Failure failure, const Provider& provider, const Question& question) {
  if (failure.event.fault() == v1::MODEL_FAULT_TRANSIENT) {
    *failure.event.mutable_retry_delay() = ToProto(failure.requested_delay.value_or(
        http::Backoff(FromProto(provider.timers.model_backoff()), question.earlier_failures)));
  }
  return std::move(failure.event);
}

Answer Call(Provider& provider, const Question& question, const http::Request& request,
            Throttle::Ticket& ticket, const std::stop_token& stop) {
  const std::unique_ptr<ReplyDecoder> decoder =
      DialectFor(question.model.api()).NewDecoder(question);
  Received received = Receive(provider.client, request, *decoder, ticket, stop);
  if (received.head.status >= 300) HideCredentials(request, received.body);
  Answer answer;
  absl::StatusOr<ReplyDecoder::Reply> reply = decoder->Finish();
  // A reply that is complete stands, whatever befell the connection afterwards.
  if (reply.ok()) {
    *reply->event.mutable_raw() = Keep(answer, std::move(received.body), received.MediaType());
    if (!reply->content.empty()) {
      *reply->event.mutable_content() = Keep(answer, std::move(reply->content), "application/json");
    }
    answer.event = std::move(reply->event);
    return answer;
  }
  received.status.Update(reply.status());
  // A server that refuses a large body may hang up on the upload, so its status comes first.
  Failure failure =
      received.head.status >= 300
          ? ReadRefusal(received.head, received.body)
          : FailureOf(received.status, received.head.status == 0 ? "cannot reach the model API: "
                                                                 : "the reply broke off: ");
  if (IsAboutCredentials(received.head.status) && provider.endpoint.ForgetCredentials() &&
      !IsAboutCredentials(question.last_http_status)) {
    failure.event.set_fault(v1::MODEL_FAULT_TRANSIENT);
  }
  const bool slows_others = failure.is_rate_limit;
  v1::ModelCallFailed failed = Recorded(std::move(failure), provider, question);
  if (slows_others) ticket.NoteRateLimit(FromProto(failed.retry_delay()));
  failed.set_http_status(received.head.status);
  *failed.mutable_usage() = decoder->usage();
  if (!received.body.empty()) {
    *failed.mutable_raw() = Keep(answer, std::move(received.body), received.MediaType());
  }
  answer.event = std::move(failed);
  return answer;
}

}  // namespace

Exchanged Exchange(Provider& provider, const Question& question, const EncodedRequest& encoded,
                   const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + question.timeout;
  const auto unsent = [&](const absl::Status& cause) {
    return Exchanged{{Recorded(FailureOf(cause, ""), provider, question)}};
  };
  absl::StatusOr<std::unique_ptr<Throttle::Ticket>> ticket =
      provider.throttle.Admit(question.model.provider_id(), DemandOf(question), deadline, stop);
  if (!ticket.ok()) return unsent(ticket.status());
  const bool streams = !question.settings.disable_streaming();
  absl::StatusOr<http::Request> request =
      provider.endpoint.Prepare(question.model.provider_id(), streams, stop);
  if (!request.ok()) return unsent(request.status());

  request->headers.insert(request->headers.end(), encoded.headers.begin(), encoded.headers.end());
  for (const auto& piece : encoded.body) request->body.emplace_back(piece->bytes);
  request->timeout = std::min(deadline - SteadyNow(), kLongestCall);
  request->idle_timeout =
      streams ? FromProto(provider.timers.model_idle()) : kLongestUnstreamedSilence;
  return {Call(provider, question, *request, **ticket, stop), request->url};
}

}  // namespace steadyhand::planner
