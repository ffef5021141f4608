#include "services/lib/likeness/comparison.h"

#include <random>

#include "services/lib/observation/geometry.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

using image::Rect;
using likeness::Offset;

constexpr image::Size kScreen = {640, 480};
constexpr Rect kWindow = {40, 30, 400, 300};
constexpr Rect kValue = {160, 100, 120, 16};

// A window with three rows of labels, and a value beside the second.
struct Form {
  explicit Form(Offset window = {}, Offset content = {}) : by(window + content) {
    Paint(Whole(kScreen), 90);
    Paint(likeness::Moved(kWindow, window), 255);
    for (int row = 0; row < 3; ++row) Write({60, 70 + 30 * row, 80, 16}, row);
    Write(kValue, 9);
    *front.mutable_window()->mutable_bounds() =
        observation::ToRegion(likeness::Moved(kWindow, window));
  }

  void Paint(Rect area, uint8_t shade) {
    for (int y = area.y; y < area.y + area.height; ++y) {
      std::fill_n(&pixels.bytes[size_t{4} * (y * kScreen.width + area.x)], 4 * area.width, shade);
    }
  }
  void Write(Rect area, int seed) {
    area = likeness::Moved(area, by);
    std::mt19937 random(seed);
    for (int i = 0; i < area.width * area.height; ++i) {
      Paint({area.x + i % area.width, area.y + i / area.width, 1, 1}, random() % 3 == 0 ? 0 : 255);
    }
  }

  Offset by;
  image::Bitmap pixels{kScreen, std::vector<uint8_t>(size_t{4} * kScreen.width * kScreen.height)};
  v1::Front front;
};

likeness::Finding Judged(const Form& now) {
  const Form then;
  v1::Expect expect;
  *expect.mutable_frame()->mutable_size() = observation::ToSize(kScreen);
  *expect.mutable_frame()->mutable_native_size() = observation::ToSize(kScreen);
  *expect.mutable_front() = then.front;
  *expect.add_targets() = observation::MiddleOf(observation::ToRegion(kValue));
  *expect.add_ignored() = observation::ToRegion(kValue);
  return likeness::Comparison(expect, then.pixels.view())
      .Compare(now.pixels.view(), now.front, nullptr);
}

TEST(ComparisonTest, FollowsEveryMoveAndNoticesAnyMarkThatComesWithIt) {
  std::mt19937 random(3);
  const auto pick = [&](int below) { return static_cast<int>(random() % below); };
  for (int round = 0; round < 30; ++round) {
    const Offset window = {pick(200), pick(150)};
    Form form(window, {0, round % 2 * pick(100)});
    form.Write(kValue, round);
    const likeness::Finding finding = Judged(form);
    ASSERT_EQ(finding.doubt, "") << round;
    EXPECT_EQ(finding.shift, form.by);
    form.Paint(likeness::Moved({300 + pick(130), 40 + pick(280), 2, 2}, window), 0);
    EXPECT_NE(Judged(form).doubt, "") << round;
  }
}

TEST(ComparisonTest, AnEmptiedFieldOrAVeilIsADoubtAndAShadeUnderThePointerIsNot) {
  Form emptied;
  emptied.Paint(kValue, 255);
  EXPECT_NE(Judged(emptied).doubt, "");

  Form form;
  form.front.mutable_pointer()->set_x(300);
  form.front.mutable_pointer()->set_y(250);
  form.Paint({260, 240, 90, 24}, 225);
  EXPECT_EQ(Judged(form).doubt, "");
  form.Paint({50, 160, 380, 160}, 225);
  EXPECT_NE(Judged(form).doubt, "");
}

}  // namespace
}  // namespace steadyhand::testing
