#include "services/planner/api/turn_desk.h"

#include <algorithm>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/names.h"
#include "services/planner/api/responses.h"
#include "services/planner/journal/session_key.h"
#include "services/planner/models/enabled_tools.h"
#include "services/planner/screenshots/screenshot.h"
#include "services/planner/secrets/typed_text.h"
#include "services/planner/settings/modes.h"

namespace steadyhand::planner {
namespace {

// Leaves room within the 4 MiB that gRPC's clients accept by default.
constexpr int64_t kMostAnswerBytes = 3 << 20;

bool ExcludesRequester(const v1::Session& session, std::vector<v1::Policy> policies) {
  policies.push_back(session.spec().policy());
  return std::ranges::any_of(policies, [](const v1::Policy& policy) {
    return std::ranges::any_of(policy.approvals(), &v1::ApprovalRule::exclude_requester);
  });
}

absl::Status MayAct(const v1::Session& session, const v1::ApiKey& key,
                    const std::vector<v1::Policy>& policies) {
  if (key.owner() == session.creator() || !ExcludesRequester(session, policies)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      "a rule keeps requesting and approving apart, so only the session's creator can act in it");
}

absl::Status MayTakeControls(const v1::Session& session, const v1::ApiKey& key,
                             const std::vector<v1::Policy>& policies) {
  if (session.spec().mode() == v1::MODE_PREDICT) {
    return WithReason(absl::FailedPreconditionError("a predict session has no desktop"),
                      reasons::kWrongMode);
  }
  if (key.owner() != session.creator() || !ExcludesRequester(session, policies)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(
      "a rule excludes the session's creator from approving, and so from its controls");
}

}  // namespace

// A request on its way to a session's inbox.
struct TurnDesk::Letter {
  wire::SessionKey key;
  v1::Session session;
  wire::SubmitRequest envelope;
  Vault vault;

  v1::TurnRequested& Turn() {
    v1::TurnRequested& turn = *envelope.mutable_post()->mutable_message()->mutable_turn();
    turn.set_request_id(envelope.request_id());
    return turn;
  }
  v1::ControlsChanged& Controls() {
    v1::ControlsChanged& change = *envelope.mutable_post()->mutable_message()->mutable_controls();
    change.set_request_id(envelope.request_id());
    return change;
  }
};

template <typename Request>
absl::StatusOr<TurnDesk::Letter> TurnDesk::Address(const Caller& caller,
                                                   const Request& request) const {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  const wire::SessionKey key = MakeKey(caller.key.tenant(), request.name());
  ASSIGN_OR_RETURN(wire::SubmitRequest envelope, Envelope(caller, request));
  envelope.mutable_post()->set_name(request.name());
  ASSIGN_OR_RETURN(v1::Session session, surroundings_.journal.ReadSession(key));
  return Letter{key, std::move(session), std::move(envelope),
                Vault(surroundings_.settings.config.secrets(), key)};
}

absl::StatusOr<v1::Event> TurnDesk::Post(const Letter& letter, const absl::Status& validity,
                                         const Audience& audience) const {
  ASSIGN_OR_RETURN(const v1::RequestAnswer accepted,
                   Submit(surroundings_.journal, letter.envelope, validity));
  const int64_t after =
      (accepted.has_turn() ? accepted.turn() : accepted.controls()).last_sequence();
  const std::string& id = letter.envelope.request_id();
  ASSIGN_OR_RETURN(v1::Event event, AwaitEvent(surroundings_, letter.key, after, audience,
                                               [&](const v1::Event& next) {
                                                 return next.turn_answered().request_id() == id ||
                                                        next.controls_changed().request_id() == id;
                                               }));
  if (!event.turn_answered().has_rejection()) return event;
  return WithReason(
      absl::FailedPreconditionError(event.turn_answered().rejection() + ". Nothing was done"),
      reasons::kTurnRejected);
}

absl::StatusOr<std::string> TurnDesk::ReadBlob(const Letter& letter, const v1::BlobRef& ref) const {
  wire::ReadBlobRequest request;
  request.set_tenant(letter.key.tenant());
  request.set_sha256(ref.sha256());
  ASSIGN_OR_RETURN(wire::Blob blob, surroundings_.journal.ReadBlob(request));
  return std::move(*blob.mutable_data());
}

template <typename Request>
absl::Status TurnDesk::StoreScreenshot(const Request& request, bool also_native,
                                       Letter& letter) const {
  const v1::SessionSpec& spec = letter.session.spec();
  ASSIGN_OR_RETURN(const wire::ModelInfo model, surroundings_.settings.models.Find(spec.model()));
  std::string uploaded;
  if (request.has_uploaded_screenshot()) {
    ASSIGN_OR_RETURN(uploaded, ReadBlob(letter, request.uploaded_screenshot()));
  }
  ASSIGN_OR_RETURN(std::vector<Screenshot> screenshots,
                   PrepareScreenshot(uploaded.empty() ? request.screenshot() : uploaded, model,
                                     spec.desktop().max_image_size(), also_native));
  *letter.Turn().mutable_screen() = screenshots.front().frame;
  if (const v1::Frame& last = screenshots.back().frame;
      last.size().SerializeAsString() == last.native_size().SerializeAsString()) {
    *letter.Turn().mutable_native_screen() = last;
  }
  for (Screenshot& screenshot : screenshots) {
    *letter.envelope.mutable_post()->add_blobs() = screenshot.frame.image();
    wire::WriteBlobRequest write;
    write.set_tenant(letter.key.tenant());
    *write.mutable_blob() = std::move(screenshot.picture);
    RETURN_IF_ERROR(surroundings_.journal.WriteBlob(write));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ActResponse> TurnDesk::Handle(const Caller& caller,
                                                 const v1::ActRequest& request,
                                                 const Audience& audience) {
  ASSIGN_OR_RETURN(Letter letter, Address(caller, request));
  const v1::SessionSpec& spec = letter.session.spec();
  v1::ActRequest& act = *letter.Turn().mutable_act() = request;
  const std::vector<v1::Policy> policies = surroundings_.settings.PoliciesOf(letter.key.tenant());
  absl::Status validity = ResolveAct(act, spec, policies);
  validity.Update(MayAct(letter.session, caller.key, policies));
  if (validity.ok() && request.screen_case() != v1::ActRequest::SCREEN_NOT_SET) {
    validity = StoreScreenshot(request, /*also_native=*/true, letter);
  }
  for (const v1::Action& action : act.actions()) {
    if (action.has_put_file())
      *letter.envelope.mutable_post()->add_blobs() = action.put_file().content();
  }
  RETURN_IF_ERROR(letter.vault.SealWords(spec, act, *letter.envelope.mutable_request_digest()));
  ASSIGN_OR_RETURN(const v1::Event event, Post(letter, validity, audience));

  v1::ActResponse response = event.turn_answered().act();
  if (request.omit_image()) return response;
  for (int i = response.results_size() - 1; i >= 0; --i) {
    if (!response.results(i).has_frame()) continue;
    const v1::Grid& grid = response.results(i).observation().grid();
    const v1::BlobRef& image =
        (grid.has_picture() ? grid.picture() : response.results(i).frame()).image();
    if (image.size_bytes() + static_cast<int64_t>(response.ByteSizeLong()) <= kMostAnswerBytes) {
      ASSIGN_OR_RETURN(*response.mutable_image(), ReadBlob(letter, image));
    }
    break;
  }
  return response;
}

absl::StatusOr<v1::PredictResponse> TurnDesk::Handle(const Caller& caller,
                                                     const v1::PredictRequest& request,
                                                     const Audience& audience) {
  ASSIGN_OR_RETURN(Letter letter, Address(caller, request));
  absl::Status validity =
      ResolvePredict(*letter.Turn().mutable_predict() = request, letter.session.spec());
  if (validity.ok()) {
    validity = StoreScreenshot(request, HasTool(letter.session.spec(), v1::TOOL_TARGETS), letter);
  }
  ASSIGN_OR_RETURN(const v1::Event event, Post(letter, validity, audience));
  return event.turn_answered().predict();
}

absl::StatusOr<v1::ActResponse> TurnDesk::Handle(const Caller& caller,
                                                 const v1::SendInputRequest& request,
                                                 const Audience& audience) {
  ASSIGN_OR_RETURN(Letter letter, Address(caller, request));
  v1::SendInputRequest& input = *letter.Turn().mutable_input() = request;
  const absl::Status validity = ResolveInput(input);
  if (HasTypedText(input)) {
    RETURN_IF_ERROR(letter.vault.Seal(input, *letter.envelope.mutable_request_digest()));
  }
  ASSIGN_OR_RETURN(const v1::Event event, Post(letter, validity, audience));
  return event.turn_answered().act();
}

absl::StatusOr<v1::Session> TurnDesk::Handle(const Caller& caller,
                                             const v1::TakeControlsRequest& request,
                                             const Audience& audience) {
  ASSIGN_OR_RETURN(Letter letter, Address(caller, request));
  letter.Controls().set_controller(caller.key.owner());
  const absl::Status validity = MayTakeControls(
      letter.session, caller.key, surroundings_.settings.PoliciesOf(letter.key.tenant()));
  RETURN_IF_ERROR(Post(letter, validity, audience).status());
  return surroundings_.journal.ReadSession(letter.key);
}

absl::StatusOr<v1::Session> TurnDesk::Handle(const Caller& caller,
                                             const v1::ReturnControlsRequest& request,
                                             const Audience& audience) {
  RETURN_IF_ERROR(CheckCallersText("note", request.note()));
  ASSIGN_OR_RETURN(Letter letter, Address(caller, request));
  v1::ControlsChanged words;
  words.set_note(request.note());
  RETURN_IF_ERROR(letter.vault.SealWords(letter.session.spec(), words,
                                         *letter.envelope.mutable_request_digest()));
  letter.Controls().set_note(words.note());
  RETURN_IF_ERROR(Post(letter, absl::OkStatus(), audience).status());
  return surroundings_.journal.ReadSession(letter.key);
}

}  // namespace steadyhand::planner
