#include "tests/integration/contract/suite/contract.h"

#include <random>
#include <thread>

#include <absl/strings/str_cat.h>

#include "services/lib/base/wait.h"

namespace steadyhand::testing {
namespace {

using executor::Button;
using executor::Desktop;
using executor::Point;
using executor::Stroke;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

keys::Keysym Key(const char* name) { return Must(keys::ParseKey(name)); }

std::u32string Widened(const std::string& ascii) { return {ascii.begin(), ascii.end()}; }

// Whether drawing is reported at `point`, after which it has that colour.
bool SeesDrawing(executor::DesktopView& desktop, Point point, uint32_t colour) {
  const std::stop_source stop;
  const auto sees = [&] {
    const std::optional<image::Rect> drawn =
        Must(desktop.AwaitDamage(absl::Seconds(1), stop.get_token()));
    return drawn && drawn->x <= point.x && point.x < drawn->x + drawn->width &&
           drawn->y <= point.y && point.y < drawn->y + drawn->height &&
           ColourAt(desktop, point) == colour;
  };
  return Eventually(sees, kStagePatience);
}

}  // namespace

uint32_t ColourAt(executor::DesktopView& desktop, Point point) {
  Must(desktop.Refresh());
  const uint8_t* pixel = Must(desktop.Capture({point.x, point.y, 1, 1})).data;
  return pixel[2] << 16 | pixel[1] << 8 | pixel[0];
}

void DesktopContract::Flush() {
  const size_t earlier = stage_->Lines("key-up Control_R").size();
  Must(desktop_->TapKey(Key("Control_R")));
  Must(desktop_->RestoreKeyboard());
  ASSERT_EQ(stage_->AwaitLines("key-up Control_R", earlier + 1).size(), earlier + 1);
}

void DesktopContract::TypeAll(std::u32string_view text) {
  const executor::Typed typed = desktop_->Type(text, {});
  Must(typed.status);
  EXPECT_EQ(typed.count, text.size());
  Flush();
}

void DesktopContract::Click(Button button) {
  Must(desktop_->SetButton(button, Stroke::kDown));
  Must(desktop_->SetButton(button, Stroke::kUp));
}

TEST_P(DesktopContract, ShowsTheScreenAndFollowsDrawingAndResizes) {
  ASSERT_EQ(desktop_->size(), Stage::kSize);
  // The very first capture, with no refresh before it.
  const image::BitmapView first = Must(desktop_->Capture({100, 100, 924, 668}));
  EXPECT_THAT(std::vector(first.Row(0), first.Row(0) + 3), ElementsAre(0xA0, 0x60, 0x30));
  EXPECT_EQ(ColourAt(*desktop_, {1023, 767}), Stage::kBackground);
  // The pointer is not in the picture.
  Must(desktop_->Move({600, 500}));
  EXPECT_EQ(ColourAt(*desktop_, {601, 503}), Stage::kBackground);
  EXPECT_TRUE(
      Eventually([&] { return !Must(desktop_->AwaitDamage(absl::Milliseconds(100), {})); }));
  std::stop_source stopped;
  stopped.request_stop();
  EXPECT_FALSE(Must(desktop_->AwaitDamage(absl::Hours(1), stopped.get_token())));

  const std::unique_ptr<executor::DesktopView> view = stage_->OpenView(*desktop_);
  const std::vector<executor::DesktopView*> lookers = {desktop_.get(), view.get()};
  stage_->Paint({200, 300, 50, 40}, 0xC02010);
  for (executor::DesktopView* looker : lookers) {
    EXPECT_TRUE(SeesDrawing(*looker, {249, 339}, 0xC02010));
    EXPECT_EQ(ColourAt(*looker, {200, 300}), 0xC02010);
    EXPECT_EQ(ColourAt(*looker, {250, 339}), Stage::kBackground);
    EXPECT_EQ(ColourAt(*looker, {249, 340}), Stage::kBackground);
    EXPECT_EQ(Must(looker->PointerPosition()), (Point{600, 500}));
  }

  for (const image::Size size : {image::Size{800, 600}, Stage::kSize}) {
    stage_->Resize(size);
    for (executor::DesktopView* looker : lookers) {
      EXPECT_TRUE(Eventually([&] {
        Must(looker->Refresh());
        return looker->size() == size &&
               ColourAt(*looker, {size.width - 1, size.height - 1}) == Stage::kBackground;
      }));
    }
    stage_->ForgetLog();
    Must(desktop_->Move({size.width - 10, size.height - 20}));
    Click(Button::kLeft);
    EXPECT_THAT(stage_->AwaitLines("button-up", 1),
                ElementsAre(absl::StrCat("button-up 1 ", size.width - 10, " ", size.height - 20)));
  }
}

TEST_P(DesktopContract, PointsClicksDragsAndScrolls) {
  for (const Point corner : {Point{0, 0}, Point{1023, 767}}) {
    Must(desktop_->Move(corner));
    Click(Button::kRight);
  }
  Must(desktop_->Move({100, 200}));
  Must(desktop_->SetKey(Key("ctrl"), Stroke::kDown));
  // A guest that is starved of time may take its two devices in either order.
  stage_->AwaitLines("key-down", 1);
  Must(desktop_->SetButton(Button::kLeft, Stroke::kDown));
  stage_->AwaitLines("button-down 1", 1);
  Must(desktop_->Move({301, 403}));
  Must(desktop_->SetButton(Button::kLeft, Stroke::kUp));
  Must(desktop_->SetKey(Key("ctrl"), Stroke::kUp));
  Flush();
  EXPECT_THAT(
      stage_->Lines("button"),
      ElementsAre("button-down 3 0 0 -", "button-up 3 0 0", "button-down 3 1023 767 -",
                  "button-up 3 1023 767", "button-down 1 100 200 ctrl", "button-up 1 301 403"));
  EXPECT_EQ(Must(desktop_->PointerPosition()), (Point{301, 403}));

  // Each button arrives as itself as often as it was pressed, or is refused.
  stage_->ForgetLog();
  std::vector<std::string> expected;
  for (int number = 1; number <= static_cast<int>(Button::kForward); ++number) {
    const auto button = static_cast<Button>(number);
    if (button > stage_->abilities.last_button) {
      EXPECT_TRUE(absl::IsFailedPrecondition(desktop_->SetButton(button, Stroke::kDown)));
      continue;
    }
    for (int i = 0; i < 3; ++i) Click(button);
    expected.insert(expected.end(), 3, absl::StrCat("button-down ", number, " 301 403 -"));
  }
  Flush();
  EXPECT_EQ(stage_->Lines("button-down"), expected);
}

TEST_P(DesktopContract, PressesKeysByTheirMeaning) {
  for (const char* name : {"pagedown", "arrowdown", "enter", "del", "F5", "numpadenter", "+"})
    Must(desktop_->TapKey(Key(name)));
  for (const char* name : {"ctrl", "shift"}) Must(desktop_->SetKey(Key(name), Stroke::kDown));
  Must(desktop_->TapKey(Key("t")));
  for (const char* name : {"shift", "ctrl"}) Must(desktop_->SetKey(Key(name), Stroke::kUp));
  Flush();
  EXPECT_THAT(
      stage_->Lines("key-down"),
      ElementsAre("key-down Next -", "key-down Down -", "key-down Return -", "key-down Delete -",
                  "key-down F5 -", "key-down KP_Enter -", "key-down Shift_L -",
                  "key-down plus shift", "key-down Control_L -", "key-down Shift_L ctrl",
                  "key-down T ctrl+shift", "key-down Control_R -"));
  EXPECT_EQ(stage_->Lines("key-up").size(), stage_->Lines("key-down").size());
}

TEST_P(DesktopContract, TypesExactlyOrNotAtAll) {
  std::string text = "a_b (c|d) $5\none\ttwo --help ";
  for (char character = ' '; character <= '~'; ++character) text += character;
  TypeAll(Widened(text));
  EXPECT_EQ(stage_->AwaitText(text), Quote(text));

  // The last key shows that Caps Lock is on again.
  stage_->ForgetLog();
  Must(desktop_->TapKey(Key("capslock")));
  Flush();
  TypeAll(U"Hello, 1!");
  Must(desktop_->TapKey(Key("t")));
  Must(desktop_->TapKey(Key("capslock")));
  Flush();
  TypeAll(U"Ok");
  EXPECT_EQ(stage_->AwaitText("Hello, 1!TOk"), Quote("Hello, 1!TOk"));

  stage_->ForgetLog();
  if (stage_->abilities.any_character) {
    TypeAll(U"ok é 今天 🙂");
    EXPECT_EQ(stage_->AwaitText("ok é 今天 🙂"), Quote("ok é 今天 🙂"));
    return;
  }
  const executor::Typed typed = desktop_->Type(U"ok é", {});
  EXPECT_THAT(typed.status, IsError(absl::StatusCode::kFailedPrecondition, "character 4"));
  EXPECT_EQ(typed.count, 0);
  EXPECT_TRUE(absl::IsFailedPrecondition(desktop_->TapKey(Key("é"))));
  Flush();
  EXPECT_THAT(stage_->Lines("key-down"), ElementsAre("key-down Control_R -"));
}

TEST_P(DesktopContract, TypesALongLineIntoABusyApplicationAndStopsOnRequest) {
  stage_->MakeBusy();
  const std::string alphabet = "abcdefghijklmnopqrstuvwxyz 0123456789.,-/AZ_?";
  std::mt19937 random;
  std::string text;
  while (text.size() < 2000) text += alphabet[random() % alphabet.size()];
  TypeAll(Widened(text));
  EXPECT_EQ(stage_->AwaitText(text), Quote(text));

  stage_->ForgetLog();
  std::stop_source stop;
  const std::jthread stopper([&] {
    stage_->AwaitLines("key-down", 5);
    stop.request_stop();
  });
  for (int i = 0; i < 5; ++i) text += text;
  const executor::Typed typed = desktop_->Type(Widened(text), stop.get_token());
  EXPECT_TRUE(absl::IsCancelled(typed.status)) << typed.status;
  Flush();
  text.resize(typed.count);
  EXPECT_EQ(stage_->AwaitText(text), Quote(text));
}

TEST_P(DesktopContract, ReleasesWhatWasHeldWhenItsConnectionBroke) {
  Must(desktop_->Move({100, 200}));
  Must(desktop_->SetButton(Button::kLeft, Stroke::kDown));
  Must(desktop_->SetKey(Key("ctrl"), Stroke::kDown));
  Must(desktop_->RestoreKeyboard());
  ASSERT_THAT(stage_->AwaitLines("key-down", 1), ElementsAre("key-down Control_L -"));
  ASSERT_THAT(stage_->Lines("button-up"), IsEmpty());

  const std::unique_ptr<executor::DesktopView> view = stage_->OpenView(*desktop_);
  stage_->Interrupt(desktop_);
  TypeAll(U"abc");
  EXPECT_EQ(stage_->AwaitText("abc"), Quote("abc"));
  EXPECT_THAT(stage_->Lines("button"),
              ElementsAre("button-down 1 100 200 -", "button-up 1 100 200"));
  stage_->Paint({200, 300, 50, 40}, 0xC02010);
  EXPECT_TRUE(SeesDrawing(*desktop_, {220, 320}, 0xC02010));
  EXPECT_TRUE(SeesDrawing(*view, {220, 320}, 0xC02010));
}

TEST_P(DesktopContract, CarriesTheClipboardExactlyOrNotAtAll) {
  const std::string text = "Grüße,\n\t\"£5\"";
  Must(desktop_->WriteClipboard(text));
  EXPECT_EQ(Must(desktop_->ReadClipboard()), text);
  if (!stage_->abilities.unicode_clipboard) {
    EXPECT_THAT(desktop_->WriteClipboard("5 €"),
                IsError(absl::StatusCode::kFailedPrecondition, "character 3"));
    EXPECT_EQ(Must(desktop_->ReadClipboard()), text);
  }
  if (!stage_->abilities.shares_clipboard) return;
  EXPECT_EQ(stage_->Paste(), text);
  stage_->Copy("déjà\nvu");
  EXPECT_TRUE(Eventually([&] { return Must(desktop_->ReadClipboard()) == "déjà\nvu"; }));
}

}  // namespace steadyhand::testing
