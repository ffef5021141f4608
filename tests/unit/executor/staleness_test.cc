// What counts as a real change, on drawn screens and a clock that the test turns.

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/executor/staleness/comparison.h"
#include "tests/support/checks.h"

namespace steadyhand::executor {
namespace {

class StalenessTest : public ::testing::Test {
 protected:
  static constexpr image::Size kScreen = {650, 490};
  static constexpr Point kTarget = {300, 200};
  static constexpr image::Rect kOnTarget = {280, 190, 40, 20};
  static constexpr image::Rect kNearTarget = {350, 190, 24, 24};
  static constexpr image::Rect kFarAway = {20, 400, 100, 60};

  StalenessTest() {
    Look(0);
    timeline_.Keep("frame");
  }

  void Paint(image::Rect area, uint8_t grey) {
    for (ptrdiff_t y = area.y; y < area.y + area.height; ++y)
      std::fill_n(screen_.bytes.begin() + 4 * (y * kScreen.width + area.x), 4 * area.width, grey);
  }

  void Look(int later_ms, Cause cause = Cause::kUnknown) {
    now_ += absl::Milliseconds(later_ms);
    timeline_.See(screen_.view(), windows_, cause, now_);
  }

  void Animate(image::Rect area, int steps) {
    for (int i = 0; i < steps; ++i) {
      Paint(area, 100 + ++ticks_ % 100);
      Look(80);
    }
  }

  // `still_moving`: the last look came while the guard was watching.
  bool IsStale(const Aim& aim = {{kTarget}}, bool still_moving = false) {
    const Timeline::Frame& frame = *timeline_.Find("frame");
    return !WindowDifference(timeline_, frame, aim).empty() ||
           PixelsDiffer(timeline_, frame, screen_.view(), aim,
                        now_ - absl::Milliseconds(still_moving ? 1 : 0));
  }

  Bitmap screen_ = {kScreen, std::vector<uint8_t>(size_t{4} * kScreen.width * kScreen.height)};
  WindowStack windows_ = {{{1, {-5, 0, 600, 500}}}, 1};
  Timeline timeline_;
  absl::Time now_ = absl::FromUnixSeconds(1000);
  int ticks_ = 0;
};

TEST_F(StalenessTest, CaretsShadesAndDistantChangesCountOnlyAsFarAsAnApprovalNeeds) {
  Paint({300, 190, 2, 18}, 255);
  Paint({610, 0, 40, 490}, 255);
  Look(5000);
  EXPECT_FALSE(IsStale({{kTarget}, true}));
  Paint(kNearTarget, 40);
  Look(10);
  EXPECT_FALSE(IsStale());
  EXPECT_TRUE(IsStale({{kTarget}, true}));
  Paint(kNearTarget, 0);
  Paint(kFarAway, 255);
  Look(10);
  EXPECT_FALSE(IsStale());
  EXPECT_FALSE(IsStale({}));
  EXPECT_TRUE(IsStale({.approved = true}));
  EXPECT_TRUE(IsStale({{kTarget, {50, 420}}}));
  Paint({220, 200, 7, 11}, 255);
  Look(10);
  EXPECT_TRUE(IsStale());
}

TEST_F(StalenessTest, AnAnimationBesideTheTargetMayEndButOneUnderItMayNot) {
  Animate(kNearTarget, 18);
  Look(5000);
  EXPECT_FALSE(IsStale());
  EXPECT_TRUE(IsStale({{{360, 200}}}));
  Animate(kNearTarget, 1);
  EXPECT_FALSE(IsStale({{{360, 200}}}, true));
  EXPECT_FALSE(IsStale({{kTarget}, true}, true));
}

TEST_F(StalenessTest, AnAnimationThatBeginsLaterCounts) {
  Look(1500);
  Animate(kOnTarget, 30);
  EXPECT_TRUE(IsStale({{kTarget}}, true));
}

TEST_F(StalenessTest, ADialogThatFadesInCounts) {
  Animate(kOnTarget, 5);
  EXPECT_TRUE(IsStale({{kTarget}}, true));
}

TEST_F(StalenessTest, AnActionExcusesWhatItChangedAndNothingBeforeOrAfter) {
  Paint(kNearTarget, 255);
  Look(100);
  Paint(kOnTarget, 255);
  windows_ = {{{2, kOnTarget}, windows_.windows[0]}, 2};
  Look(100, Cause::kAction);
  EXPECT_FALSE(IsStale());
  EXPECT_FALSE(IsStale({}));
  EXPECT_TRUE(IsStale({{{360, 200}}}));
  Paint(kOnTarget, 100);
  Look(5000);
  EXPECT_TRUE(IsStale());
}

TEST_F(StalenessTest, WhatThePointerBringsUpMayNotCoverATargetElsewhere) {
  Paint(kOnTarget, 255);
  Look(500, Cause::kHover);
  EXPECT_FALSE(IsStale({{kTarget}, false, kTarget}));
  EXPECT_FALSE(IsStale({{{250, 170}}, false, {250, 170}}));
  EXPECT_TRUE(IsStale({{kTarget}, false, {250, 170}}));
  EXPECT_TRUE(IsStale({{{250, 170}}, false, {600, 450}}));
}

TEST_F(StalenessTest, AWindowOverTheTargetCountsWhateverItShowsUnlessItIsATooltip) {
  windows_.windows.insert(windows_.windows.begin(), {2, kOnTarget});
  Look(5000);
  EXPECT_TRUE(IsStale());
  EXPECT_FALSE(IsStale({}));
  windows_.windows[0].is_tooltip = true;
  Paint(kOnTarget, 255);
  Look(10);
  EXPECT_FALSE(IsStale({{kTarget}, true}));
  windows_.focused = 3;
  Look(10);
  EXPECT_TRUE(IsStale());
  EXPECT_TRUE(IsStale({}));
}

TEST_F(StalenessTest, OldFramesAreForgottenByTheirNumberAndByWhatTheyDoNotShare) {
  const auto keep = [&](image::Rect changing, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      Animate(changing, 1);
      timeline_.Keep(absl::StrCat(ticks_));
    }
  };
  keep(kOnTarget, Timeline::kMaxFrames - 1);
  EXPECT_NE(timeline_.Find("frame"), nullptr);
  keep(kOnTarget, 1);
  EXPECT_EQ(timeline_.Find("frame"), nullptr);

  const size_t fitting = Timeline::kMaxFrameBytes / screen_.bytes.size();
  keep({0, 0, 1, kScreen.height}, fitting + 1);
  EXPECT_NE(timeline_.Find(absl::StrCat(ticks_ - fitting + 1)), nullptr);
  EXPECT_EQ(timeline_.Find(absl::StrCat(ticks_ - fitting)), nullptr);
}

}  // namespace
}  // namespace steadyhand::executor
