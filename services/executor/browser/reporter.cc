#include "services/executor/browser/reporter.h"

#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/lib/observation/geometry.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/blobs.h"

namespace steadyhand::executor::browser {
namespace {

void SetOutcome(const Attempt& attempt, v1::ActionResult& result) {
  const absl::Status& status = attempt.status;
  if (status.ok()) return result.set_outcome(v1::OUTCOME_DONE);
  const bool was_understood = absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
                              absl::IsFailedPrecondition(status) ||
                              absl::IsPermissionDenied(status);
  Remark(result, status.message());
  result.set_outcome(v1::OUTCOME_FAILED);
  if (attempt.touched) {
    if (!was_understood && !absl::IsOutOfRange(status)) Remark(result, "Input may have been sent.");
    return;
  }
  Remark(result, "No input was sent.");
  if (was_understood) result.set_outcome(v1::OUTCOME_REFUSED);
  if (absl::IsCancelled(status)) result.set_outcome(v1::OUTCOME_SKIPPED);
  if (absl::IsPermissionDenied(status)) result.set_refusal(v1::REFUSAL_ACTION_POLICY_VIOLATION);
}

void AddNews(Tabs& tabs, Tab* tab, v1::ActionResult& result) {
  *result.mutable_browser() = tabs.TakeState(tab);
  if (const std::vector<std::string> blocked = tabs.gate().TakeBlocked(); !blocked.empty()) {
    Remark(result, absl::StrCat("The URL policy kept the browser from loading ",
                                absl::StrJoin(blocked, ", "), "."));
  }
  if (!tabs.connection().status().ok()) {
    Remark(result, tabs.connection().status().message());
    Remark(result, "The next browser action starts it afresh, with one empty tab.");
  }
  if (const Tab* asking = tabs.WithDialog()) Remark(result, ObstacleOf(*asking).message());
  if (tab == nullptr) return;
  if (std::exchange(tab->file_chooser, std::nullopt)) {
    Remark(result, "The page asked for a file, which only the upload action can give it.");
  }
  if (tab->dialog || tab->crashed) Remark(result, ObstacleOf(*tab).message());
  tab->crash_reported = tab->crashed;
}

}  // namespace

void Remark(v1::ActionResult& result, absl::string_view sentence) {
  std::string& message = *result.mutable_message();
  if (absl::StrContains(message, sentence)) return;
  absl::StrAppend(&message, message.empty() ? "" : " ", ToValidUtf8(sentence),
                  absl::EndsWith(sentence, ".") ? "" : ".");
}

Reporter::Picture Reporter::TakePicture(const v1::BrowserAction& action, const Attempt& attempt,
                                        Tabs* tabs, const std::stop_token& stop) const {
  Picture picture;
  // A page that has just failed to answer is not waited for again.
  if (attempt.tab == nullptr || absl::IsDeadlineExceeded(attempt.status)) {
    picture.trouble = absl::UnavailableError("There is no page to capture.");
  } else {
    Page page(*tabs, attempt.tab, settings_, stop);
    const absl::StatusOr<Pixels> pixels = CaptureViewport(page);
    picture = {pixels.value_or(nullptr), pixels.status()};
    if (pixels.ok() && attempt.status.ok() && action.screenshot().full_page()) {
      const absl::StatusOr<WholePage> whole = CaptureWholePage(page);
      if (whole.ok()) picture.whole_page = *whole;
      picture.trouble = whole.status();
    }
  }
  if (picture.viewport == nullptr && attempt.tab != nullptr) {
    picture.viewport = views_.LastOf(*attempt.tab);
  }
  if (picture.viewport == nullptr) picture.viewport = BlankPixels(settings_.viewport);
  return picture;
}

wire::Blob Reporter::Encode(const v1::BrowserAction& action, const Picture& picture,
                            v1::Frame& frame) {
  image::BitmapView view = picture.viewport->view();
  image::Size native = view.size;
  image::Size size = settings_.image_size.width > 0 ? settings_.image_size : native;
  const v1::Region& region = action.zoom().region();
  const image::Rect part =
      Intersection({region.x(), region.y(), region.width(), region.height()}, Whole(native));
  if (picture.whole_page) {
    view = picture.whole_page->pixels->view();
    native = picture.whole_page->native_size;
    const bool fits = view.size.width <= size.width && view.size.height <= size.height;
    size = fits || settings_.image_size.width == 0 ? view.size : image::Fit(view.size, size);
  } else if (!IsEmpty(part)) {
    view = view.Crop(part);
    native = view.size;
    size = image::Fit(native, size);
  }
  wire::Blob png = MakeBlob(encoder_.Encode(view, size), "image/png");
  *frame.mutable_image() = png.ref();
  *frame.mutable_size() = observation::ToSize(size);
  *frame.mutable_native_size() = observation::ToSize(native);
  frame.set_of_page(true);
  return png;
}

Performed Reporter::Report(const v1::Action& action, Attempt attempt, Tabs* tabs,
                           const std::stop_token& stop) {
  const v1::BrowserAction& asked = action.browser();
  if (tabs != nullptr && (attempt.tab == nullptr || attempt.tab->closed))
    attempt.tab = tabs->active();
  Tab* tab = attempt.tab.get();
  // Another tab's dialog would be dismissed by that.
  if (tab != nullptr && tabs->WithDialog() == nullptr) tabs->BringToFront(*tab);
  const Pixels before = tab == nullptr ? nullptr : views_.LastOf(*tab);
  const Picture picture = TakePicture(asked, attempt, tabs, stop);
  if (tabs != nullptr) tabs->Refresh(stop);
  if ((asked.has_screenshot() || asked.has_zoom()) && !(tab != nullptr && tab->dialog)) {
    attempt.status.Update(picture.trouble);
  }

  Performed performed{std::move(attempt.result)};
  v1::ActionResult& result = performed.result;
  SetOutcome(attempt, result);
  result.mutable_browser();
  if (tabs != nullptr) AddNews(*tabs, tab, result);
  if (!picture.trouble.ok()) {
    Remark(result, picture.viewport == before
                       ? "The page cannot be captured now, so the picture is the last one of it."
                       : "The page cannot be captured now, so the picture is blank.");
  } else if (result.settling() == v1::SETTLING_SETTLED && before != nullptr &&
             before->bytes == picture.viewport->bytes) {
    result.set_settling(v1::SETTLING_UNCHANGED);
  }
  performed.picture = Encode(attempt.status.ok() ? asked : v1::BrowserAction::default_instance(),
                             picture, *result.mutable_frame());
  views_.Add({.sha256 = result.frame().image().sha256(),
              .tab = tab == nullptr ? "" : tab->id,
              .document = tab == nullptr ? 0 : tab->document,
              .pixels = picture.viewport,
              .follows_input = attempt.touched || (attempt.status.ok() && SendsInput(action))});
  return performed;
}

}  // namespace steadyhand::executor::browser
