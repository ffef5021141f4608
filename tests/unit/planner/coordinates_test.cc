// From a point in the picture that the model saw to a point on the screen.

#include <random>

#include <absl/strings/str_cat.h>

#include "services/planner/models/model_table.h"
#include "services/planner/toolsets/scale.h"
#include "services/planner/toolsets/toolbox.h"
#include "tests/unit/planner/tables.h"

namespace steadyhand::planner {
namespace {

v1::Size SizeOf(int width, int height) {
  v1::Size size;
  size.set_width(width);
  size.set_height(height);
  return size;
}

v1::Call ClickAt(const v1::DesktopLeased& desktop, int x, int y) {
  v1::SessionSpec spec;
  spec.mutable_tools()->add_enabled(v1::TOOL_COMPUTER);
  Toolbox::ToolCalls calls;
  v1::ToolCall& call = *calls.Add();
  call.set_name("left_click");
  call.set_toolset("computer");
  call.set_input(absl::StrCat(R"({"coordinate":[)", x, ",", y, "]}"));
  v1::ConversationStarted start;
  start.set_computer_tool("computer_toolset_20260801");
  return Toolbox(spec, start, desktop).Parse(calls).calls(0);
}

TEST(CoordinatesTest, OnAnyScreenAPointLandsWhereThePictureShowsItOrIsRefused) {
  const ModelTable table = testing::Must(TableWith("[]"));
  std::mt19937 random(3);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  for (int round = 0; round < 1000; ++round) {
    const auto model =
        testing::Must(table.Find(round % 2 ? "claude-sonnet-5-6" : "claude-haiku-4-5"));
    const v1::Size screen = SizeOf(between(200, 7680), between(200, 4320));
    const v1::Size bounds = SizeOf(between(200, 4000), between(200, 4000));
    const v1::Size picture = ImageSizeFor(model, screen, bounds);
    SCOPED_TRACE(screen.ShortDebugString() + " as " + picture.ShortDebugString());
    ASSERT_LE(picture.width(), std::min({screen.width(), bounds.width(), model.max_image_edge()}));
    ASSERT_LE(picture.height(),
              std::min({screen.height(), bounds.height(), model.max_image_edge()}));
    ASSERT_LE(ImageTokens(picture), model.max_image_tokens());
    v1::DesktopLeased desktop;
    *desktop.mutable_screen_size() = screen;
    *desktop.mutable_image_size() = picture;

    const int right = picture.width() - 1;
    const int bottom = picture.height() - 1;
    for (const auto& [x, y] :
         {std::pair{0, 0}, {right, bottom}, {between(0, right), between(0, bottom)}}) {
      const v1::Call call = ClickAt(desktop, x, y);
      ASSERT_EQ(call.error(), "");
      const v1::Point& point = call.actions(0).click().target().point();
      ASSERT_LT(point.x(), screen.width());
      ASSERT_LT(point.y(), screen.height());
      ASSERT_NEAR(point.x(), 1.0 * x * screen.width() / picture.width(), 0.5001);
      ASSERT_NEAR(point.y(), 1.0 * y * screen.height() / picture.height(), 0.5001);
      ASSERT_EQ((Axis{picture.width(), screen.width()}).ToPicture(point.x()), x);
    }
    for (const auto& [x, y] : {std::pair{-1, 0}, {0, -1}, {right + 1, 0}, {0, bottom + 1}}) {
      const v1::Call call = ClickAt(desktop, x, y);
      ASSERT_NE(call.error(), "");
      ASSERT_TRUE(call.actions().empty());
    }
  }
}

}  // namespace
}  // namespace steadyhand::planner
