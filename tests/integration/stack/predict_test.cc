// Predict sessions, on drawn screenshots. The Python client's tests run one on a real display.

#include <turbojpeg.h>

#include <future>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/image/png_encoder.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::HasSubstr;

constexpr uint32_t kOrange = 0xFF8000;
constexpr uint32_t kGreen = 0x00C000;

// A black screen with a square whose middle is at three quarters of its width and height.
class DrawnScreen {
 public:
  DrawnScreen(int width, int height, uint32_t colour)
      : size_{width, height}, pixels_(static_cast<size_t>(width) * height) {
    for (int y = height * 3 / 4 - 8; y < height * 3 / 4 + 8; ++y) {
      std::fill_n(&pixels_[y * width + width * 3 / 4 - 8], 16, colour);
    }
  }
  std::string Png() const {
    return image::PngEncoder().Encode({bytes(), size_, ptrdiff_t{size_.width} * 4}, size_);
  }
  std::string Jpeg() const {
    tjhandle encoder = tjInitCompress();
    unsigned char* file = nullptr;
    unsigned long length = 0;
    tjCompress2(encoder, bytes(), size_.width, 0, size_.height, TJPF_BGRX, &file, &length,
                TJSAMP_444, 100, 0);
    std::string jpeg(reinterpret_cast<const char*>(file), length);
    tjFree(file);
    tjDestroy(encoder);
    return jpeg;
  }

 private:
  const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(pixels_.data()); }

  image::Size size_;
  std::vector<uint32_t> pixels_;
};

absl::StatusOr<v1::PredictResponse> Predict(Deployment& product, const std::string& name,
                                            const std::string& screenshot,
                                            const std::string& yaml = "{}") {
  auto request = Parse<v1::PredictRequest>(yaml);
  request.set_name(name);
  request.set_screenshot(screenshot);
  return product.Call<v1::PredictResponse>(request);
}

constexpr const char* kGreenVerifies = R"(
verifications:
  - match_screen: {color: "#00c000"}
    turns: [{calls: [{name: report_verdict, input: {holds: true, finding: It is green.}}]}]
  - turns: [{calls: [{name: report_verdict, input: {holds: false, finding: It is not green.}}]}])";

TEST(PredictTest, GivesActionsInTheCallersPixelsAndARepeatCostsNothing) {
  Deployment product({.script = absl::StrCat(R"(
conversations:
  - turns:
      - calls: [screenshot]
      - calls: [{name: key, input: {text: Escape}}]
      - text: I click the square.
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#ff8000"}}}}
          - {name: type, input: {text: "password: hunter2"}}
          - screenshot
      - {expect: The keyboard is locked, text: Done.}
      - {expect: not green, calls: [{name: key, input: {text: F5}}]}
      - text: Done now.
      - {expect: Then print, calls: [{name: key, input: {text: ctrl+p}}]}
      - text: Printed.)",
                                             kGreenVerifies)});
  // It needs no desktop, and the only one is taken.
  Must(product.Act(product.Create(Deployment::Spec("", "mode: direct")),
                   "actions: {screenshot: {}}"));
  const std::string name =
      product.Create(Parse<v1::SessionSpec>("{mode: predict, policy: {blocked_keys: esc}}"));
  const std::string orange = DrawnScreen(2560, 1440, kOrange).Jpeg();
  const std::string green = DrawnScreen(2560, 1440, kGreen).Png();
  EXPECT_THAT(Predict(product, name, orange),
              IsError(absl::StatusCode::kFailedPrecondition, "instruction"));

  const std::string first = "{instruction: Make it green, request_id: first}";
  const v1::PredictResponse clicks = Must(Predict(product, name, orange, first));
  EXPECT_EQ(clicks.status(), v1::PREDICT_STATUS_CONTINUE);
  ASSERT_EQ(clicks.actions_size(), 2);
  EXPECT_NEAR(clicks.actions(0).click().target().point().x(), 1920, 2);
  EXPECT_NEAR(clicks.actions(0).click().target().point().y(), 1080, 2);
  EXPECT_EQ(clicks.actions(1).type_text().text(), "password: hunter2");
  EXPECT_THAT(clicks.refusals(), ::testing::ElementsAre(HasSubstr("esc")));
  EXPECT_THAT(clicks.reasoning(), HasSubstr("I click the square."));
  EXPECT_EQ(clicks.usage().cost_micros(), product.Get(name).usage().cost_micros());
  product.KillPlanners();
  absl::StatusOr<v1::PredictResponse> repeat;
  ASSERT_TRUE(Eventually([&] { return (repeat = Predict(product, name, orange, first)).ok(); }));
  EXPECT_EQ(repeat->SerializeAsString(), clicks.SerializeAsString());
  EXPECT_EQ(product.model().Requests().size(), 3);

  EXPECT_THAT(Predict(product, name, orange, "failure: {index: 2}"),
              IsError(absl::StatusCode::kFailedPrecondition, "had 2 actions"));
  const v1::PredictResponse sent_back = Must(Predict(
      product, name, orange,
      "{instruction: Make it green, failure: {index: 1, message: The keyboard is locked}}"));
  EXPECT_EQ(sent_back.grade().finding(), "It is not green.");
  EXPECT_EQ(sent_back.actions(0).press_keys().keys(0), "F5");
  const v1::PredictResponse done =
      Must(Predict(product, name, green, "instruction: Make it green"));
  EXPECT_EQ(done.status(), v1::PREDICT_STATUS_DONE);
  EXPECT_EQ(done.goals_reached(), 1);
  EXPECT_THAT(Predict(product, name, green, "instruction: Make it green"),
              IsError(absl::StatusCode::kFailedPrecondition, "just been reached"));
  EXPECT_EQ(Must(Predict(product, name, green, "{instruction: Then print, last_goal: true}"))
                .actions_size(),
            1);
  const v1::PredictResponse last = Must(Predict(product, name, green));
  EXPECT_EQ(last.status(), v1::PREDICT_STATUS_DONE);
  EXPECT_EQ(last.result().verification(), v1::VERIFICATION_MODEL_VERIFIED);
  EXPECT_THAT(product.Get(name), Succeeded());
}

TEST(PredictTest, VerifyingOnlyNeverActsAndTheModelAlwaysSeesTheNewestScreen) {
  Deployment product({.script = absl::StrCat(R"(
conversations:
  - match: interrupted
    turns: [{calls: [{name: give_up, input: {reason: Too small}}]}]
  - turns:
      - repeat: forever
        calls: [{name: left_click, input: {coordinate: {find: {color: "#ff8000"}}}}])",
                                             kGreenVerifies)});
  const std::string name = product.Create(Parse<v1::SessionSpec>(
      "{mode: predict, goals: [{task: One}, {task: Two}], verification: {max_retries: 0}}"));
  const std::string orange = DrawnScreen(800, 600, kOrange).Png();
  const std::string green = DrawnScreen(800, 600, kGreen).Png();
  EXPECT_EQ(Must(Predict(product, name, orange)).actions_size(), 1);
  struct Case {
    std::string screen;
    std::string instruction;
    bool holds;
    int goals_reached;
  };
  for (const Case& test : std::vector<Case>{
           {orange, "", false, 0}, {green, "Other", true, 0}, {green, "One", true, 1}}) {
    const v1::PredictResponse answer =
        Must(Predict(product, name, test.screen,
                     "{verify_only: true, instruction: '" + test.instruction + "'}"));
    EXPECT_EQ(answer.status(), test.holds ? v1::PREDICT_STATUS_DONE : v1::PREDICT_STATUS_CONTINUE);
    EXPECT_EQ(answer.goals_reached(), test.goals_reached);
    EXPECT_TRUE(answer.actions().empty());
  }
  EXPECT_EQ(Must(Predict(product, name, orange)).actions_size(), 1);
  // Another size starts another conversation.
  const v1::PredictResponse failed =
      Must(Predict(product, name, DrawnScreen(400, 400, kOrange).Png()));
  EXPECT_EQ(failed.status(), v1::PREDICT_STATUS_FAIL);
  EXPECT_EQ(failed.result().failure_reason(), v1::FAILURE_REASON_GAVE_UP);
}

TEST(PredictTest, RefusesBadScreenshotsAndOverlapsAndLeavesAnAbandonedCommitInDoubt) {
  Deployment product(
      {.script = "conversations: [{turns: [{calls: [{name: key, input: {text: enter}}]}]}]"});
  const std::string name =
      product.Create(Parse<v1::SessionSpec>("{mode: predict, goals: {task: Post, commits: true}, "
                                            "policy: {approvals: {name: Posting, keys: Return}}}"));
  const DrawnScreen screen(640, 480, kOrange);
  std::string huge = screen.Jpeg();
  huge.replace(huge.find("\xFF\xC0") + 5, 4, "\x3F\xFF\x3F\xFF");
  for (const auto& [file, cause] :
       std::map<std::string, std::string>{{"", "missing"},
                                          {"GIF89a", "neither"},
                                          {screen.Png().substr(0, 200), "damaged"},
                                          {screen.Jpeg().substr(0, 1000), "damaged"},
                                          {huge, "16383x16383"},
                                          {DrawnScreen(63, 480, kOrange).Png(), "63x480"}}) {
    EXPECT_THAT(Predict(product, name, file), IsError(absl::StatusCode::kInvalidArgument, cause));
  }
  v1::PredictRequest uploaded;
  uploaded.set_name(name);
  *uploaded.mutable_uploaded_screenshot() = Must(product.Upload(screen.Png()));
  auto answer =
      std::async(std::launch::async, [&] { return product.Call<v1::PredictResponse>(uploaded); });
  const v1::OpenWait approval = product.NextWait(name);
  EXPECT_EQ(ReasonOf(Predict(product, name, screen.Png()).status()), "TURN_REJECTED");
  Must(product.Respond(name, approval, "decision: yes"));
  EXPECT_EQ(Must(answer.get()).actions_size(), 1);
  product.Cancel(name);
  EXPECT_EQ(product.Wait(name).result().commit(), v1::COMMIT_IN_DOUBT);

  EXPECT_THAT(product.Run(Parse<v1::SessionSpec>("{mode: predict, limits: {max_idle: 50ms}}")),
              FailedFor(v1::FAILURE_REASON_IDLE, ""));
  EXPECT_THAT(product.TryCreate(Parse<v1::SessionSpec>("{mode: predict, tools: {enabled: shell}}")),
              IsError(absl::StatusCode::kInvalidArgument, "the caller keeps the screen"));
}

}  // namespace
}  // namespace steadyhand::testing
