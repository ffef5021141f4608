#include "services/planner/dispatch/session_log.h"

#include <absl/time/clock.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/dispatch/session_metrics.h"
#include "services/planner/loop/controls.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMostDigestsKept = 1024;

bool IsLarge(const wire::Blob& blob) { return blob.data().size() > size_t{4} << 20; }

}  // namespace

SessionLog::SessionLog(Journal& journal, wire::Claim claim, std::stop_token quit)
    : journal_(journal), claim_(std::move(claim)), quit_(std::move(quit)) {}

absl::Status SessionLog::Load() {
  state_ = {};
  pending_.Clear();
  stored_.clear();
  while (true) {
    ASSIGN_OR_RETURN(const wire::ReadLogResponse page,
                     journal_.ReadLog(claim_.session(), state_.session.last_sequence(), quit_));
    for (const v1::Event& event : page.events()) Apply(state_, event);
    if (page.events().empty() || state_.session.last_sequence() >= page.last_sequence()) {
      return absl::OkStatus();
    }
  }
}

void SessionLog::Add(v1::Event event) {
  event.set_session(claim_.session().name());
  event.set_sequence(state_.session.last_sequence() + 1);
  *event.mutable_time() = ToProto(absl::Now());
  event.set_previous_hash(state_.last_hash);
  event.set_epoch(claim_.epoch());
  if (event.actor().empty()) event.set_actor("planner");
  event.set_step(state_.session.steps() + (BeginsStep(state_.session, event) ? 1 : 0));
  event.set_min_reader_version(kReaderVersion);
  pending_.add_events(event.SerializeAsString());
  event.set_hash(Sha256Hex(*pending_.events().rbegin()));
  if (BeginsStep(state_.session, event) || event.has_turn_requested()) recent_.clear();
  Apply(state_, event);
}

void SessionLog::AddBlob(wire::Blob blob) {
  if (!IsLarge(blob)) recent_[blob.ref().sha256()] = blob.data();
  if (stored_.size() >= kMostDigestsKept && pending_.blobs().empty()) stored_.clear();
  if (stored_.insert(blob.ref().sha256()).second) *pending_.add_blobs() = std::move(blob);
}

bool SessionLog::IsDesktopBusy() const {
  const bool errand = state_.tenure && state_.tenure->errand;
  return (errand || BatchInFlight(state_) != nullptr) &&
         state_.session.spec().mode() != v1::MODE_PREDICT;
}

absl::Status SessionLog::ConsumeInbox(absl::FunctionRef<void(v1::Event&)> edit) {
  ASSIGN_OR_RETURN(const wire::ReadInboxResponse inbox,
                   journal_.ReadInbox(claim_.session(), quit_));
  left_a_message_ = false;
  for (const wire::InboxMessage& message : inbox.messages()) {
    const auto& consumed = pending_.consumed_messages();
    // A kind from a newer planner stays, for one that understands it.
    if (message.kind_case() == wire::InboxMessage::KIND_NOT_SET ||
        std::ranges::find(consumed, message.id()) != consumed.end()) {
      continue;
    }
    // The controls change hands only between batches.
    if (message.has_controls() && IsDesktopBusy()) {
      left_a_message_ = true;
      continue;
    }
    v1::Event event;
    const auto& waits = state_.session.waits();
    if (message.has_cancel()) {
      *event.mutable_cancel_requested() = message.cancel();
    } else if (message.has_message()) {
      *event.mutable_message_received() = message.message();
    } else if (message.has_turn()) {
      *event.mutable_turn_requested() = message.turn();
    } else if (message.has_controls()) {
      event = RuleOnControls(state_, message.controls());
    } else if (!waits.empty() && waits[0].id() == message.response().wait_id()) {
      *event.mutable_wait_ended() = message.response();
    }
    edit(event);
    event.set_actor(message.actor());
    // A response to a wait that has just ended otherwise is dropped.
    if (event.kind_case() != v1::Event::KIND_NOT_SET) Add(std::move(event));
    pending_.add_consumed_messages(message.id());
  }
  return absl::OkStatus();
}

absl::Status SessionLog::Commit() {
  if (pending_.events().empty() && pending_.consumed_messages().empty()) return absl::OkStatus();
  *pending_.mutable_claim() = claim_;
  const absl::Time start = SteadyNow();
  RETURN_IF_ERROR(StoreLargeBlobs());
  RETURN_IF_ERROR(journal_.Append(pending_, quit_));
  CountCommitTime(SteadyNow() - start);
  for (const std::string& bytes : pending_.events()) {
    if (v1::Event event; event.ParseFromString(bytes)) CountEvent(state_.session, event);
  }
  // Clearing would keep the pictures' buffers.
  pending_ = wire::AppendRequest();
  return absl::OkStatus();
}

// One at a time, since together they could outlast an append's deadline at every try.
absl::Status SessionLog::StoreLargeBlobs() {
  auto& blobs = *pending_.mutable_blobs();
  for (int i = blobs.size() - 1; i >= 0; --i) {
    if (!IsLarge(blobs[i])) continue;
    wire::WriteBlobRequest request;
    request.set_tenant(claim_.session().tenant());
    *request.mutable_blob() = std::move(blobs[i]);
    blobs.DeleteSubrange(i, 1);
    RETURN_IF_ERROR(journal_.WriteBlob(request, quit_));
  }
  return absl::OkStatus();
}

void SessionLog::CommitInPassing() {
  if (pending_.events().empty()) return;
  *pending_.mutable_claim() = claim_;
  journal_.AppendOnce(pending_).IgnoreError();
}

absl::StatusOr<std::string> SessionLog::ReadBlob(const v1::BlobRef& ref) {
  if (const auto blob = recent_.find(ref.sha256()); blob != recent_.end()) return blob->second;
  wire::ReadBlobRequest request;
  request.set_tenant(claim_.session().tenant());
  request.set_sha256(ref.sha256());
  ASSIGN_OR_RETURN(wire::Blob blob, journal_.ReadBlob(request, quit_));
  return std::move(*blob.mutable_data());
}

}  // namespace steadyhand::planner
