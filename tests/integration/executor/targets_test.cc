// Observations, previews, and input by cell or text, judged by what applications receive.

#include <google/protobuf/text_format.h>

#include "services/lib/base/files.h"
#include "services/lib/base/text.h"
#include "tests/integration/executor/executor_fixture.h"

namespace steadyhand::testing {
namespace {

MATCHER_P2(WasRefusedAs, refusal, words, "") {
  *result_listener << arg.ShortDebugString();
  return arg.outcome() == v1::OUTCOME_REFUSED && arg.refusal() == refusal &&
         absl::StrContains(arg.message(), words) &&
         arg.has_frame() == (refusal == v1::REFUSAL_STALE_SCREEN);
}

class TargetsTest : public ExecutorFixture {
 protected:
  static constexpr v1::Refusal kInvalid = v1::REFUSAL_UNSPECIFIED;
  static constexpr v1::Refusal kStale = v1::REFUSAL_STALE_SCREEN;
  static constexpr v1::Refusal kForbidden = v1::REFUSAL_ACTION_POLICY_VIOLATION;

  void SetUp() override {
    Start({"--screen", "640x480"});
    BeginSession();
  }

  // `more` is more of the request, in text format.
  v1::ActionResult One(const std::string& action, const std::string& more = "") {
    wire::PerformRequest request = batches_->Next({action});
    if (!google::protobuf::TextFormat::MergeFromString(more, &request))
      throw std::runtime_error("cannot parse " + more);
    return Must(executor_->Perform(request)).results(0);
  }

  static std::string ClickOn(const std::string& target) {
    return "click { target { " + target + " } }";
  }

  std::string PathOf(const std::string& name) const { return shared_.path() / name; }
};

TEST_F(TargetsTest, CellsAreThoseOfTheNewestGridAndObeyThePolicy) {
  EXPECT_THAT(One(ClickOn("cell: 'A1'")), WasRefusedAs(kInvalid, "with a grid first"));
  EXPECT_THAT(One(ClickOn("selector: 'a'")), WasRefusedAs(kInvalid, "for the browser"));
  EXPECT_THAT(One("observe { grid { rows: 51 columns: 1 } }").message(), HasSubstr("1 to 50 rows"));
  Do({"observe { grid { rows: 2 columns: 2 } }"});
  const wire::BatchReport report = Perform({"observe { grid { rows: 4 columns: 4 } }"});
  const v1::Observation& observation = report.results(0).observation();
  ASSERT_EQ(report.blobs_size(), 2);
  EXPECT_EQ(observation.scene(), report.blobs(0).ref().sha256());
  EXPECT_EQ(observation.grid().picture().image().sha256(), report.blobs(1).ref().sha256());

  const std::string left_half =
      "policies { allowed_regions { width: 320 height: 480 } "
      "approvals { name: 'corner' regions { width: 160 height: 120 } } }";
  const auto preview = [&](const std::string& target) {
    return One("preview { actions { " + ClickOn(target) + " } }", left_half);
  };
  const v1::ActionResult corner = preview("cell: 'A1'");
  EXPECT_THAT(corner.resolved(0).ShortDebugString(), HasSubstr("point { x: 80 y: 60 }"));
  EXPECT_THAT(corner.approval().rules(), ElementsAre("corner"));
  EXPECT_THAT(preview("cell: 'C2'"), WasRefusedAs(kInvalid, "outside the parts"));
  EXPECT_THAT(preview("point { x: 640 }"), WasRefusedAs(kInvalid, "on a 640x480 screen"));
  EXPECT_THAT(One(ClickOn("cell: 'C2'"), left_half), WasRefusedAs(kForbidden, "outside the parts"));
  EXPECT_THAT(One("drag { path { cell: 'A2' } path { cell: 'D2' } }", left_half),
              WasRefusedAs(kForbidden, "outside the parts"));
  EXPECT_THAT(One(ClickOn("cell: 'A1' scene: 'unheard of'")), WasRefusedAs(kStale, "not among"));
  EXPECT_THAT(One(ClickOn("cell: 'A1'"), "frame_sha256: 'unheard of'"),
              WasRefusedAs(kStale, "on which this action was chosen"));

  const v1::ActionResult click = One(ClickOn("cell: 'b3'"), left_half);
  EXPECT_THAT(click.resolved(0).ShortDebugString(), HasSubstr("point { x: 240 y: 300 }"));
  Do({"observe { grid { rows: 4 columns: 4 } }",
      "drag { path { cell: 'A2' } path { cell: 'D2' } }"});
  Flush();
  EXPECT_THAT(Logged("button-"),
              ElementsAre(HasSubstr("down 1 240 300"), HasSubstr("up 1 240 300"),
                          HasSubstr("down 1 80 180"), HasSubstr("up 1 560 180")));
}

TEST_F(TargetsTest, FillsAFormByItsTextAndRefusesTargetsOfAnOldScene) {
  const std::string without_form =
      One("observe { grid { rows: 4 columns: 4 } }").observation().scene();
  DoPatiently({absl::StrCat(
      "launch { command: ['sh', '-c', 'yad --title Order --geometry 400x200+100+100 --form ",
      "--field Buyer --field Town --button Refund:1 --button REFUND:2 --button Submit:0 ",
      "Nobody Nowhere >", PathOf("form"), "'] }")});
  EXPECT_THAT(One(ClickOn("cell: 'D4'")), WasRefusedAs(kStale, "a window has opened"));
  const v1::Observation form = One("observe { words: true }").observation();
  EXPECT_NE(form.scene(), without_form);
  ASSERT_EQ(form.windows_size(), 2) << form.summary();
  EXPECT_EQ(form.windows(0).title(), "Order");
  EXPECT_EQ(form.windows(0).bounds().x(), 100);
  EXPECT_TRUE(form.windows(0).focused());
  EXPECT_FALSE(form.windows(1).focused());

  EXPECT_THAT(One(ClickOn("text: 'Refund'")), WasRefusedAs(kInvalid, "2 times: match 1 at"));
  EXPECT_THAT(One(ClickOn("text: 'Submat'")), WasRefusedAs(kInvalid, R"(in "Submit")"));
  const std::string old_town = "text: 'Nowhere' scene: " + Quote(form.scene());
  DoPatiently({"click { count: 2 target { " + old_town + " } }", Type("Lisbon")});
  EXPECT_THAT(One(ClickOn(old_town)), WasRefusedAs(kStale, "since the observation"));
  Do({"click { count: 2 target { text: 'nobody' } }", "paste { text: 'Inês' }",
      ClickOn("text: 'Submit'")});
  EXPECT_TRUE(Eventually([&] { return ReadFile(PathOf("form")).value_or("") == "Inês|Lisbon|\n"; }))
      << ReadFile(PathOf("form")).value_or("");
  EXPECT_THAT(Logged("button-"), IsEmpty());
}

TEST_F(TargetsTest, ASceneOutlastsASmallChangeElsewhereButNotALargeOne) {
  Must(WriteFile(PathOf("scene"), ""));
  std::filesystem::copy(SourcePath("tests/integration/executor/scene.sh"), shared_.path());
  Do({absl::StrCat("launch { command: ['xterm', '-fn', 'fixed', '-bg', 'white', '-fullscreen', ",
                   "'-e', 'bash', '", PathOf("scene.sh"), "', '", PathOf(""), "'] }")});
  const auto draw = [&](const std::string& box) {
    const std::string before = One("screenshot {}").frame().image().sha256();
    Must(WriteFile(PathOf("scene"), box));
    ASSERT_TRUE(Eventually([&] { return One("wait {}").frame().image().sha256() != before; }));
  };
  Do({"observe { grid { rows: 4 columns: 4 } }"});
  draw("box 2 80 3 12 4");
  EXPECT_EQ(One(ClickOn("cell: 'A4'")).outcome(), kDone);
  draw("box 2 40 18 60 1");
  EXPECT_THAT(One(ClickOn("cell: 'A4'")), WasRefusedAs(kStale, "much of the screen"));
}

// Its tesseract is the real one, but notes its process id in "reading" and waits for "read".
class SlowReadingTest : public TargetsTest {
 protected:
  void SetUp() override {
    Must(WriteFile(PathOf("tesseract"), absl::StrCat("#!/bin/sh\ncd ", PathOf(""), R"(
      [ "$1" = stdin ] && echo $$ >reading && until [ -e read ]; do sleep 0.02; done
      PATH=${PATH#*:} exec tesseract "$@")")));
    std::filesystem::permissions(PathOf("tesseract"), std::filesystem::perms::owner_all);
    setenv("PATH", absl::StrCat(PathOf(""), ":", path_).c_str(), 1);
    TargetsTest::SetUp();
  }
  void TearDown() override { setenv("PATH", path_.c_str(), 1); }

  std::string AwaitLine(const std::string& name) const {
    const auto content = [&] { return ReadFile(PathOf(name)).value_or(""); };
    EXPECT_TRUE(Eventually([&] { return absl::EndsWith(content(), "\n"); })) << name;
    return content();
  }

  const std::string path_ = std::getenv("PATH");
};

TEST_F(SlowReadingTest, ATextThatIsDrawnMeanwhileIsFoundOnASecondLook) {
  Do({Shell(absl::StrCat("(until [ -e ", PathOf("reading"), " ]; do sleep 0.02; done; ",
                         "yad --geometry=200x50+200+175 --button=Submit:0 & ",
                         "xdotool search --sync --onlyvisible --class yad; sleep 3; touch ",
                         PathOf("read"), "; wait $!; echo $? >", PathOf("status"),
                         ") >/dev/null &"))});
  Do({ClickOn("text: 'Submit'")});
  EXPECT_EQ(AwaitLine("status"), "0\n");
}

TEST_F(SlowReadingTest, ATextThatOnlyChangesItsColourMeanwhileIsClicked) {
  const std::string script =
      R"(printf '\n\n  Submit\n\n'; until [ -e "$0" ]; do sleep 0.02; done; )"
      R"(printf '\033]11;orange\007'; touch "$1"; exec sleep 100)";
  Do({absl::StrCat("launch { command: ['xterm', '-fa', 'DejaVu Sans Mono', '-fs', '14', '-bg', ",
                   "'white', '-fg', 'black', '-geometry', '30x8', '-e', 'sh', '-c', ",
                   Quote(script), ", ", Quote(PathOf("reading")), ", ", Quote(PathOf("read")),
                   "] }")});
  Do({ClickOn("text: 'Submit'")});
}

TEST_F(SlowReadingTest, ADialogThatOpensMeanwhileGetsNoClickAndAStopEndsTheReading) {
  DoPatiently({"launch { command: ['yad', '--geometry=200x50+200+175', '--button=Submit'] }"});
  Do({Shell(absl::StrCat("(until [ -e ", PathOf("reading"), " ]; do sleep 0.02; done; ",
                         ProgramPath("input-logger").string(), " --geometry 400x300+100+100 --log ",
                         PathOf("dialog"), ") &"))});
  auto click = PerformAside(batches_->Next({ClickOn("text: 'Submit'")}));
  AwaitLine("dialog");
  Must(WriteFile(PathOf("read"), ""));
  EXPECT_THAT(Must(click.get()).results(0), WasRefusedAs(kStale, "while its words were read"));

  for (const char* name : {"read", "reading"}) std::filesystem::remove(PathOf(name));
  auto observe = PerformAside(batches_->Next({"observe { words: true }"}));
  const pid_t reader = std::stoi(AwaitLine("reading"));
  EXPECT_THAT(Must(executor_->Fence(batches_->lease())).results(0).message(), HasSubstr("stopped"));
  EXPECT_FALSE(std::filesystem::exists(absl::StrCat("/proc/", reader)));
  EXPECT_EQ(AwaitLine("dialog"), "ready\n");
}

}  // namespace
}  // namespace steadyhand::testing
