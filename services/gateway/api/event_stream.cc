#include "services/gateway/api/event_stream.h"

#include <thread>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/gateway/api/messages.h"
#include "services/gateway/http/errors.h"
#include "services/gateway/http/limits.h"
#include "services/lib/base/latest.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/limits.h"
#include "steadyhand/v1/event.pb.h"

namespace steadyhand::gateway {
namespace {

namespace pb = google::protobuf;

// How long the head is held back for a first message, so that a refusal gets its HTTP status.
constexpr absl::Duration kHeadPatience = absl::Seconds(1);

// The recorded event that a message is or holds, if any.
const v1::Event* EventIn(const pb::Message& message) {
  if (const auto* event = pb::DynamicCastToGenerated<v1::Event>(&message)) return event;
  std::vector<const pb::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const pb::FieldDescriptor* field : fields) {
    if (field->is_repeated() || field->message_type() != v1::Event::descriptor()) continue;
    return EventIn(message.GetReflection()->GetMessage(message, field));
  }
  return nullptr;
}

class EventWriter {
 public:
  explicit EventWriter(Exchange& exchange) : exchange_(exchange) {}

  absl::Status Send(const pb::Message& message) {
    ASSIGN_OR_RETURN(const std::string json, ToJson(message));
    const v1::Event* event = EventIn(message);
    return Write(absl::StrCat(event == nullptr ? "" : absl::StrCat("id: ", event->sequence(), "\n"),
                              "data: ", json, "\n\n"));
  }

  // Keeps proxies from ending a quiet stream.
  absl::Status BeatIfDue() {
    return SteadyNow() < next_beat_ ? absl::OkStatus() : Write(": heartbeat\n\n");
  }

  void Close(const absl::Status& ending) {
    if (broken_) return;
    // A browser that resumes gives up for good at any status but 200.
    const bool passes = IsTransient(ending) || absl::IsResourceExhausted(ending);
    const bool tries_again = passes && !exchange_.Header("last-event-id").empty();
    if (!ending.ok() && exchange_.status() == 0 && !tries_again) return;
    const std::string last = ending.ok() ? "event: end\ndata: {}\n\n"
                                         : "event: failure\ndata: " + ErrorJson(ending) + "\n\n";
    if (Write(last).ok()) exchange_.End();
  }

 private:
  absl::Status Write(const std::string& text) {
    absl::Status status;
    if (exchange_.status() == 0) {
      status = exchange_.Begin({.content_type = "text/event-stream",
                                .headers = {{"X-Accel-Buffering", "no"}},
                                .keep_alive = false});
    }
    if (status.ok()) status = exchange_.Continue(text);
    next_beat_ = SteadyNow() + kHeartbeatInterval;
    broken_ = !status.ok();
    return status;
  }

  Exchange& exchange_;
  absl::Time next_beat_ = SteadyNow() + kHeadPatience;
  bool broken_ = false;
};

absl::StatusOr<std::unique_ptr<UpstreamCall>> OpenStream(const Upstreams& upstreams,
                                                         const Method& method, Caller caller,
                                                         const pb::Message& request) {
  ASSIGN_OR_RETURN(auto call, UpstreamCall::Start(upstreams, method, std::move(caller)));
  call->Write(request);
  call->EndRequests();
  return call;
}

// A slow client holds the service back, by gRPC's flow control.
absl::Status SendEvery(const Upstreams& upstreams, const Method& method, Caller caller,
                       const pb::Message& request, EventWriter& writer) {
  ASSIGN_OR_RETURN(const auto call, OpenStream(upstreams, method, std::move(caller), request));
  const std::unique_ptr<pb::Message> message = NewMessage(*method.descriptor->output_type());
  while (call->Read(*message)) RETURN_IF_ERROR(writer.Send(*message));
  return call->Finish();
}

// Another thread goes on reading, so that a slow client gets the newest message and no backlog.
absl::Status SendNewest(const Upstreams& upstreams, const Method& method, Caller caller,
                        const pb::Message& request, EventWriter& writer) {
  const auto check = std::exchange(caller.check, [] { return absl::OkStatus(); });
  // Before the first message, since it also shortens the queue of the client's socket.
  RETURN_IF_ERROR(check());
  ASSIGN_OR_RETURN(const auto call, OpenStream(upstreams, method, std::move(caller), request));
  using Newest = Latest<std::unique_ptr<pb::Message>>;
  Newest newest;
  absl::Status ending;
  const std::jthread reader([&](const std::stop_token& stop) {
    const std::stop_callback cancel(stop, [&] { call->Cancel(); });
    while (true) {
      std::unique_ptr<pb::Message> message = NewMessage(*method.descriptor->output_type());
      if (!call->Read(*message)) break;
      newest.Publish(std::move(message));
    }
    ending = call->Finish();
    newest.Close(absl::OutOfRangeError("the stream has ended"));
  });
  for (Newest::Value sent;;) {
    const absl::StatusOr<Newest::Value> next = newest.Await(sent, rpc::kCallerCheckInterval);
    if (!next.ok()) return ending;
    if (*next != nullptr) {
      sent = *next;
      RETURN_IF_ERROR(writer.Send(**sent));
    }
    RETURN_IF_ERROR(check());
  }
}

}  // namespace

absl::Status StreamEvents(const Upstreams& upstreams, const Method& method, Caller caller,
                          const pb::Message& request, Exchange& exchange) {
  EventWriter writer(exchange);
  caller.check = [&writer, check = caller.check] {
    RETURN_IF_ERROR(check());
    return writer.BeatIfDue();
  };
  absl::Status ending = (method.supersedes ? SendNewest : SendEvery)(
      upstreams, method, std::move(caller), request, writer);
  writer.Close(ending);
  return ending;
}

void RefuseStream(const absl::Status& error, Exchange& exchange) {
  EventWriter(exchange).Close(error);
}

}  // namespace steadyhand::gateway
