#include "services/planner/routines/study.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <absl/strings/match.h>

#include "services/lib/base/status.h"
#include "services/lib/likeness/comparison.h"
#include "services/lib/observation/geometry.h"
#include "services/lib/session/entered_text.h"
#include "services/planner/routines/fields.h"

namespace steadyhand::planner {
namespace {

constexpr int kTitleBarHeight = 28;

// Takes the steps in order.
class Study {
 public:
  Study(const BlobReader& read_blob, const v1::Routine& routine)
      : read_blob_(read_blob), routine_(routine) {}

  absl::Status Add(const Move& move, v1::RoutineStep& step) {
    if (!move.action) return AddEnd(move, step);
    ASSIGN_OR_RETURN(const Pointer before, Load(move.before));
    ASSIGN_OR_RETURN(const Pointer after, Load(move.after));
    v1::Expect& expect = *step.mutable_expect();
    AddIgnored(*before, expect);
    const likeness::FrameScale scale(move.before.frame);
    if (expect.targets().empty() && !attention_.empty()) {
      *expect.mutable_anchor() =
          observation::MiddleOf(observation::ToRegion(scale.ToNative(attention_.front())));
    }
    const std::string* text = EnteredText(*step.mutable_action());
    // After a line break, the changes are the application's answer.
    if (text != nullptr && absl::StrContains(*text, "{{") &&
        text->find_first_of("\r\n") == std::string::npos) {
      const auto tabs = static_cast<int>(std::ranges::count(*text, '\t'));
      fields_.Add(*before, *after, tabs + 1, attention_);
    }
    NoteAttention(*before, *after, expect);
    last_input_ = before;
    return absl::OkStatus();
  }

 private:
  using Pointer = std::shared_ptr<const Picture>;

  // A slow application must have answered before the goal is verified. So its end waits until more
  // than half of what the last input changed has come about.
  absl::Status AddEnd(const Move& move, v1::RoutineStep& step) {
    int64_t changed = 0;
    if (const Pointer last = std::exchange(last_input_, nullptr)) {
      ASSIGN_OR_RETURN(const Pointer end, Load(move.before));
      AddIgnored(*end, *step.mutable_expect());
      for (const likeness::Patch& patch : ChangesBetween(*last, *end)) changed += patch.pixels;
    }
    step.mutable_expect()->set_tolerated_pixels(changed / 2);
    if (changed == 0) step.clear_expect();
    return absl::OkStatus();
  }

  absl::StatusOr<Pointer> Load(const Sight& sight) {
    if (newest_ != nullptr &&
        newest_->sight.frame.image().sha256() == sight.frame.image().sha256()) {
      return newest_ = std::make_shared<Picture>(Picture{sight, newest_->pixels});
    }
    ASSIGN_OR_RETURN(const std::string png, read_blob_(sight.frame.image()));
    ASSIGN_OR_RETURN(image::Bitmap pixels, likeness::DecodeFrame(sight.frame, png));
    return newest_ = std::make_shared<Picture>(Picture{sight, std::move(pixels)});
  }

  void AddIgnored(const Picture& picture, v1::Expect& expect) const {
    const auto add = [&](image::Rect area) { *expect.add_ignored() = observation::ToRegion(area); };
    for (const image::Rect field : fields_.In(picture)) add(field);
    const v1::Window& window = expect.front().window();
    const image::Rect bounds = likeness::ToRect(window.bounds());
    // The title itself is compared as text.
    if (absl::StrContains(window.title(), "{{")) {
      add({bounds.x, bounds.y, bounds.width, kTitleBarHeight});
    }
    for (const v1::IgnoredArea& area : routine_.ignored()) {
      if (!absl::StrContains(picture.sight.front.window().title(), area.window_title())) continue;
      add(likeness::Moved(likeness::ToRect(area.region()), {bounds.x, bounds.y}));
    }
  }

  void NoteAttention(const Picture& before, const Picture& after, const v1::Expect& expect) {
    std::vector<image::Rect> places;
    if (!expect.targets().empty()) {
      const likeness::FrameScale scale(before.sight.frame);
      const likeness::Offset point = scale.ToFrame(likeness::ToOffset(*expect.targets().rbegin()));
      places.push_back({point.x, point.y, 1, 1});
    } else {
      for (const likeness::Patch& patch : ChangesBetween(before, after))
        places.push_back(patch.box);
    }
    if (!places.empty()) attention_ = std::move(places);
  }

  const BlobReader& read_blob_;
  const v1::Routine& routine_;
  Fields fields_;
  // Where the last input went, or else what it changed, in the pixels of the frames.
  std::vector<image::Rect> attention_;
  // The screen before the last input of this goal.
  Pointer last_input_;
  Pointer newest_;
};

}  // namespace

absl::Status MarkWhatMayDiffer(const std::vector<Move>& moves, const BlobReader& read_blob,
                               v1::Routine& routine) {
  Study study(read_blob, routine);
  for (int i = 0; i < routine.steps_size(); ++i) {
    RETURN_IF_ERROR(study.Add(moves[i], *routine.mutable_steps(i)));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::planner
