#include "services/planner/screenshots/inspector.h"

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/observation/preview.h"
#include "services/lib/observation/scene.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"
#include "services/planner/screenshots/screenshot.h"

namespace steadyhand::planner {
namespace {

// Its pixels stay in memory for as long as it is the session's screen.
constexpr int64_t kMostInspectedPixels = 16'000'000;

absl::Status CheckScene(const v1::Target& target, const Inspector::Setting& setting) {
  if (!target.has_cell() && !target.has_text()) return absl::OkStatus();
  const std::string& scene =
      target.scene().empty() && target.has_cell() ? setting.grid_scene : target.scene();
  if (scene.empty() || scene == setting.native.image().sha256()) return absl::OkStatus();
  return absl::AbortedError(
      "The screenshot is no longer the one in which this target was observed. Observe it again");
}

absl::Status CheckOnScreen(const v1::Target& target, const v1::Size& screen) {
  const v1::Point& point = target.point();
  if (point.x() >= 0 && point.y() >= 0 && point.x() < screen.width() &&
      point.y() < screen.height()) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat("(", point.x(), ", ", point.y(), ") is off the ",
                                                 screen.width(), "x", screen.height(), " screen"));
}

}  // namespace

Inspector::Inspector(ReadBlob read_blob) : read_blob_(std::move(read_blob)) {}
Inspector::~Inspector() = default;

bool Inspector::CanReadWords() { return observation::CanReadWords(); }

absl::StatusOr<Inspector::Inspected> Inspector::Inspect(const v1::Action& action,
                                                        const Setting& setting,
                                                        const std::stop_token& stop) {
  const v1::Size& size = setting.native.size();
  const std::string& id = setting.native.image().sha256();
  absl::StatusOr<Inspected> inspected = Inspected{MakeResult(v1::OUTCOME_DONE)};
  if (int64_t{size.width()} * size.height() > kMostInspectedPixels) {
    inspected = absl::InvalidArgumentError(absl::StrCat(
        "Only a screenshot of up to ", kMostInspectedPixels, " pixels can be observed"));
  } else if (id != scene_id_) {
    ASSIGN_OR_RETURN(const std::string file, read_blob_(setting.native.image()));
    const absl::Status decoded = WithPixels(file, [&](image::BitmapView pixels) {
      scene_ = std::make_unique<observation::Scene>(id, pixels, std::vector<v1::Window>());
      scene_id_ = id;
    });
    if (!decoded.ok()) inspected = decoded;
  }
  if (inspected.ok() && !action.has_screenshot()) inspected = Try(action, setting, stop);
  if (stop.stop_requested()) return absl::CancelledError("the inspection was interrupted");
  if (!inspected.ok()) {
    const absl::Status why = inspected.status();
    inspected = Inspected{NothingSent(why.message())};
    if (absl::IsAborted(why)) inspected->result.set_refusal(v1::REFUSAL_STALE_SCREEN);
  }
  *inspected->result.mutable_frame() = setting.shown;
  return inspected;
}

absl::StatusOr<Inspector::Inspected> Inspector::Try(const v1::Action& action,
                                                    const Setting& setting,
                                                    const std::stop_token& stop) {
  if (action.has_observe()) {
    const v1::Size& size = setting.shown.size();
    ASSIGN_OR_RETURN(observation::Observed observed,
                     scene_->Observe(action.observe(), {size.width(), size.height()}, stop));
    Inspected inspected{MakeResult(v1::OUTCOME_DONE), std::move(observed.grid_picture)};
    *inspected.result.mutable_observation() = std::move(observed.observation);
    return inspected;
  }
  std::vector<v1::Action> actions = {action};
  if (action.has_preview()) {
    RETURN_IF_ERROR(observation::CheckPreview(action.preview()));
    actions.assign(action.preview().actions().begin(), action.preview().actions().end());
  }
  for (v1::Action& each : actions) {
    ASSIGN_OR_RETURN(each, Resolve(each, setting, stop));
  }
  Inspected inspected{
      observation::PreviewResult(std::move(actions), setting.policies, setting.context)};
  if (action.has_preview()) return inspected;
  // It has been approved if it needed that.
  inspected.result.clear_approval();
  if (inspected.result.outcome() != v1::OUTCOME_DONE) {
    inspected.result.set_refusal(v1::REFUSAL_ACTION_POLICY_VIOLATION);
  }
  return inspected;
}

absl::StatusOr<v1::Action> Inspector::Resolve(const v1::Action& action, const Setting& setting,
                                              const std::stop_token& stop) {
  for (const v1::Target* target : TargetsOf(action)) RETURN_IF_ERROR(CheckScene(*target, setting));
  ASSIGN_OR_RETURN(v1::Action resolved, scene_->Resolve(action, setting.grid, stop));
  for (const v1::Target* target : TargetsOf(resolved)) {
    RETURN_IF_ERROR(CheckOnScreen(*target, setting.native.size()));
  }
  return resolved;
}

}  // namespace steadyhand::planner
