#include "tests/bench/load/step_writer.h"

#include <random>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::bench {
namespace {

constexpr size_t kScreenshotBytes = 180'000;
constexpr char kCallId[] = "toolu_01Xq7mWcT4bHkN2vRzYe8sPd";

const std::string& Noise() {
  static const std::string kNoise = [] {
    std::mt19937 random(1);
    std::string bytes(kScreenshotBytes, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
  }();
  return kNoise;
}

absl::StatusOr<wire::Claim> ClaimTheOnlySession(planner::Journal& journal) {
  wire::ClaimSessionsRequest request;
  request.set_owner("bench");
  *request.mutable_duration() = ToProto(absl::Hours(1));
  request.set_reader_version(kReaderVersion);
  request.set_limit(1);
  (*request.mutable_idle_executors())["bench"] = 1;
  request.set_default_max_running(INT32_MAX);
  ASSIGN_OR_RETURN(const wire::ClaimSessionsResponse claimed, journal.ClaimSessions(request));
  if (claimed.sessions().empty()) return absl::InternalError("the new session cannot be claimed");
  return claimed.sessions(0).claim();
}

}  // namespace

absl::StatusOr<StepWriter> StepWriter::Start(planner::Journal& journal, const std::string& name,
                                             absl::Time created, Blobs blobs) {
  StepWriter writer(blobs);
  writer.claim_.mutable_session()->set_name(name);
  v1::Event first;
  *first.mutable_time() = ToProto(created);
  v1::SessionSpec& spec = *first.mutable_session_created()->mutable_spec();
  spec.add_goals()->set_task("Go through the open orders");
  spec.mutable_desktop()->set_pool("bench");
  writer.Add(first);
  wire::SubmitRequest request;
  request.set_tenant(kTenant);
  request.set_request_id(name);
  request.mutable_create_session()->set_first_event(writer.Take().events(0));
  request.mutable_create_session()->set_max_queued(1);
  RETURN_IF_ERROR(journal.Submit(request).status());
  ASSIGN_OR_RETURN(writer.claim_, ClaimTheOnlySession(journal));
  v1::Event leased;
  leased.mutable_desktop_leased()->set_executor("10.0.0.7:7404");
  writer.Add(leased);
  RETURN_IF_ERROR(journal.Append(writer.Take(), {}));
  return writer;
}

void StepWriter::AddIntent() {
  ++step_;
  v1::Event event;
  v1::ModelReplied& reply = *event.mutable_model_replied();
  reply.set_conversation(1);
  reply.set_stop_reason(v1::STOP_REASON_TOOL_USE);
  reply.set_stop_detail("tool_use");
  reply.set_text(
      "The order's form is open, and its amount matches the invoice. I will click Save, and then "
      "check that the list shows it as posted.");
  v1::ToolCall& call = *reply.add_tool_calls();
  call.set_call_id(kCallId);
  call.set_name("left_click");
  call.set_input(R"({"coordinate":[640,412]})");
  v1::Usage& usage = *reply.mutable_usage();
  usage.set_input_tokens(1400);
  usage.set_output_tokens(90);
  usage.set_cache_read_tokens(24'000);
  usage.set_cost_micros(12'750);
  *reply.mutable_duration() = ToProto(absl::Milliseconds(2140));
  reply.mutable_call()->set_model("claude-sonnet-5-6");
  if (blobs_ >= Blobs::kModelCalls) {
    *reply.mutable_raw() = AddBlob(1800, "text/event-stream");
    *reply.mutable_content() = AddBlob(300, "application/json");
    *reply.mutable_call()->mutable_request() = AddBlob(900, "application/octet-stream");
  }
  Add(event);

  v1::Call& proposed = *event.mutable_batch_proposed()->add_calls();
  proposed.set_call_id(kCallId);
  v1::Point& point = *proposed.add_actions()->mutable_click()->mutable_target()->mutable_point();
  point.set_x(640);
  point.set_y(412);
  Add(event);

  v1::BatchStarted& started = *event.mutable_batch_started();
  started.set_proposed_sequence(sequence_);
  started.set_action_count(1);
  started.set_frame_sha256(last_hash_);
  Add(event);
}

void StepWriter::AddResults() {
  v1::Frame frame;
  frame.mutable_size()->set_width(1280);
  frame.mutable_size()->set_height(800);
  *frame.mutable_native_size() = frame.size();
  if (blobs_ >= Blobs::kScreenshots)
    *frame.mutable_image() = AddBlob(kScreenshotBytes, "image/png");

  v1::Event event;
  event.mutable_batch_finished()->set_started_sequence(sequence_);
  v1::ActionResult& result = *event.mutable_batch_finished()->add_results();
  result.set_outcome(v1::OUTCOME_DONE);
  *result.mutable_frame() = frame;
  *result.mutable_duration() = ToProto(absl::Milliseconds(203));
  Add(event);

  event.mutable_message_added()->set_conversation(1);
  v1::ToolResult& answer = *event.mutable_message_added()->add_tool_results();
  answer.set_call_id(kCallId);
  answer.set_name("left_click");
  *answer.add_parts()->mutable_image() = frame;
  Add(event);
}

void StepWriter::AddRefusal() {
  v1::Event event;
  event.mutable_batch_refused()->set_message("the policy forbids the keys ctrl+q");
  Add(event);
}

void StepWriter::AddEnd() {
  v1::Event event;
  event.mutable_session_ended()->set_state(v1::SESSION_STATE_SUCCEEDED);
  Add(event);
}

wire::AppendRequest StepWriter::Take() {
  *pending_.mutable_claim() = claim_;
  return std::exchange(pending_, {});
}

void StepWriter::Add(v1::Event& event) {
  event.set_session(claim_.session().name());
  event.set_sequence(++sequence_);
  if (!event.has_time()) *event.mutable_time() = ToProto(absl::Now());
  event.set_previous_hash(last_hash_);
  event.set_epoch(claim_.epoch());
  event.set_actor("planner");
  event.set_step(step_);
  event.set_min_reader_version(kReaderVersion);
  pending_.add_events(event.SerializeAsString());
  last_hash_ = Sha256Hex(*pending_.events().rbegin());
}

v1::BlobRef StepWriter::AddBlob(size_t size, absl::string_view media_type) {
  std::string bytes = Noise().substr(0, size);
  bytes.replace(0, last_hash_.size(), last_hash_);
  return (*pending_.add_blobs() = MakeBlob(std::move(bytes), media_type)).ref();
}

}  // namespace steadyhand::bench
