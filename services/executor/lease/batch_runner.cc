#include "services/executor/lease/batch_runner.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/executor/lease/report_scrubbing.h"
#include "services/executor/lease/secret_typing.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/lib/observation/preview.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

// The picture that passes the limit still has to fit.
static_assert(BatchRunner::kMaxPictureBytes <= rpc::kMaxMessageBytes / 4);

// Returns the number of bytes that it added.
size_t AddOnce(wire::Blob picture, wire::BatchReport& report) {
  const auto same = [&](const wire::Blob& blob) {
    return blob.ref().sha256() == picture.ref().sha256();
  };
  if (std::any_of(report.blobs().begin(), report.blobs().end(), same)) return 0;
  const size_t bytes = picture.data().size();
  *report.add_blobs() = std::move(picture);
  return bytes;
}

// Empty if it was not sent.
const std::string& BlobIn(const wire::PerformRequest& request, const v1::BlobRef& ref) {
  for (const wire::Blob& blob : request.blobs()) {
    if (blob.ref().sha256() == ref.sha256()) return blob.data();
  }
  return wire::Blob::default_instance().data();
}

}  // namespace

wire::BatchReport BatchRunner::Run(const wire::PerformRequest& request,
                                   const std::stop_token& stop) {
  wire::BatchReport report;
  FileTransfer files(request, report);
  size_t picture_bytes = 0;
  // Looking first tells input that was never sent from input whose fate is unknown.
  NoticeLoss();
  workstation_.BeginBatch(request);
  for (const v1::Action& action : request.actions()) {
    if (stop.stop_requested() || !desktop_lost_.empty()) break;
    const absl::Time start = SteadyNow();
    const std::string objection = TakeObjection(action, request.actions_size(), picture_bytes);
    Performed performed = objection.empty() ? Attempt(request, report.results_size(), files, stop)
                                            : Performed{MakeResult(v1::OUTCOME_REFUSED, objection)};
    guards_.Note(action, performed.result);
    *performed.result.mutable_duration() = ToProto(SteadyNow() - start);
    if (performed.picture) picture_bytes += AddOnce(*std::move(performed.picture), report);
    if (performed.grid_picture)
      picture_bytes += AddOnce(*std::move(performed.grid_picture), report);
    const bool done = performed.result.outcome() == v1::OUTCOME_DONE;
    *report.add_results() = std::move(performed.result);
    if (!done) break;
  }
  while (report.results_size() < request.actions_size()) {
    report.add_results()->set_outcome(v1::OUTCOME_SKIPPED);
  }
  report.set_batch_hash(request.batch_hash());
  report.set_desktop_lost(desktop_lost_);
  ScrubReport(request, report);
  return report;
}

void BatchRunner::ReleaseHeldInput() {
  if (workstation_.ReleaseHeldInput()) held_input_dropped_ = true;
}

std::string BatchRunner::TakeObjection(const v1::Action& action, int batch_size,
                                       size_t picture_bytes) {
  if (batch_size > kMaxActions) {
    return absl::StrCat("A batch holds at most ", kMaxActions, " actions, and this one has ",
                        batch_size, ". No input was sent.");
  }
  if (picture_bytes >= kMaxPictureBytes) {
    return absl::StrCat("The pictures of this batch have reached ", kMaxPictureBytes >> 20,
                        " MiB. This action was not tried: ask for it again.");
  }
  if (action.type_text().masked_characters() != 0) {
    return "This text was masked in the record, and cannot be typed. No input was sent.";
  }
  if (SendsInput(action) && std::exchange(held_input_dropped_, false)) {
    return "The keys and buttons that were held down were released while the session was "
           "interrupted. No input was sent. Look at the screen, and hold them again if needed.";
  }
  return "";
}

Performed BatchRunner::Attempt(const wire::PerformRequest& request, int index, FileTransfer& files,
                               const std::stop_token& stop) {
  if (index == 0) {
    if (std::optional<Performed> refusal = guards_.RefuseBatch(request)) return *std::move(refusal);
  }
  const ViewSettings view{request.image_size(), request.settle()};
  const v1::Action& action = request.actions(index);
  if (action.has_preview()) return Preview(action.preview(), request, view, stop);
  if (action.has_expect()) {
    const std::string& png = BlobIn(request, action.expect().frame().image());
    Performed performed = workstation_.Expect(
        WithSecretsInTitle(action.expect(), request.secrets()), png, view, stop);
    NoticeLoss();
    return performed;
  }
  const auto guarded = [&](const v1::Action& resolved) {
    std::optional<Performed> refusal = guards_.Refuse(request, index, resolved, stop);
    return refusal ? *std::move(refusal) : Perform(resolved, request, files, view, stop);
  };
  if (!HasNamedTarget(action)) return guarded(action);

  Resolution resolution = workstation_.Resolve({action}, view, stop);
  if (auto* refusal = std::get_if<Performed>(&resolution)) {
    NoticeLoss();
    return std::move(*refusal);
  }
  const v1::Action& resolved = std::get<std::vector<v1::Action>>(resolution).front();
  Performed performed = guarded(resolved);
  *performed.result.add_resolved() = resolved;
  return performed;
}

Performed BatchRunner::Preview(const v1::Preview& preview, const wire::PerformRequest& request,
                               const ViewSettings& view, const std::stop_token& stop) {
  if (const absl::Status valid = observation::CheckPreview(preview); !valid.ok())
    return {NothingSent(valid.message())};
  Resolution resolution =
      workstation_.Resolve({preview.actions().begin(), preview.actions().end()}, view, stop);
  if (auto* refusal = std::get_if<Performed>(&resolution)) return std::move(*refusal);
  return guards_.Preview(request, std::get<std::vector<v1::Action>>(std::move(resolution)));
}

Performed BatchRunner::Perform(const v1::Action& action, const wire::PerformRequest& request,
                               FileTransfer& files, const ViewSettings& view,
                               const std::stop_token& stop) {
  Performed performed =
      FileTransfer::Handles(action)
          ? Performed{files.Perform(action, workstation_, stop)}
          : PerformWithSecrets(workstation_, action, request.secrets(), view, stop);
  v1::ActionResult& result = performed.result;
  // A picture shows that the display is there.
  if (!action.has_screenshot() || result.outcome() != v1::OUTCOME_DONE) NoticeLoss();
  if (result.outcome() == v1::OUTCOME_UNKNOWN && desktop_lost_.empty()) {
    desktop_lost_ = absl::StrCat("the desktop is gone: ", result.message());
  }
  const bool cut_off =
      result.outcome() == v1::OUTCOME_FAILED || result.outcome() == v1::OUTCOME_UNKNOWN;
  if (cut_off && !desktop_lost_.empty()) {
    result.set_outcome(SendsInput(action) ? v1::OUTCOME_UNKNOWN : v1::OUTCOME_FAILED);
  }
  return performed;
}

void BatchRunner::NoticeLoss() {
  if (!desktop_lost_.empty()) return;
  const absl::Status alive = workstation_.CheckAlive();
  if (alive.ok()) return;
  desktop_lost_ = absl::StrCat("the desktop is gone: ", ToValidUtf8(alive.message()));
}

}  // namespace steadyhand::executor
