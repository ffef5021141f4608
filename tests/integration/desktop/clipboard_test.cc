#include "services/lib/base/files.h"
#include "tests/integration/desktop/desktop_fixture.h"
#include "tests/support/freeze.h"

namespace steadyhand::testing {
namespace {

class ClipboardTest : public DesktopTest {
 protected:
  static v1::Action Write(const std::string& text) {
    v1::Action action;
    action.mutable_write_clipboard()->set_text(text);
    return action;
  }

  executor::Performed TryRead() { return Try(Action("read_clipboard {}")); }

  std::string AskWithXclip(const std::string& form) const {
    return RunTool({"xclip", "-selection", "clipboard", "-out", "-target", form});
  }

  // Returns once xclip has taken the clipboard.
  void CopyWithXclip(const std::string& bytes, const std::string& form = "UTF8_STRING") {
    Do(Write("before"));
    Must(WriteFile(PathOf("copied"), bytes));
    programs_.push_back(Must(process::Child::Start(OnDisplay(
        {"xclip", "-quiet", "-selection", "clipboard", "-target", form, PathOf("copied")}))));
    ASSERT_TRUE(Eventually([&] { return TryRead().result.output() != "before"; }));
  }

  static std::string Euros(size_t count) {
    std::string text;
    while (count-- > 0) text += "€";
    return text;
  }
};

TEST_F(ClipboardTest, ApplicationsGetWhatWasWrittenInEachFormThatCanHoldIt) {
  EXPECT_THAT(TryRead(), Ended(v1::OUTCOME_DONE, "holds no text"));
  Do(Write("café\r\n"));
  EXPECT_EQ(AskWithXclip("UTF8_STRING"), "café\r\n");
  EXPECT_EQ(AskWithXclip("STRING"), "caf\xE9\r\n");

  const std::string largest = Euros(executor::kMaxClipboardBytes / 3) + "ok";
  Do(Write(largest));
  EXPECT_THAT(Try(Write(largest + "!")), Ended(v1::OUTCOME_REFUSED, "at most 512 KiB"));
  EXPECT_TRUE(AskWithXclip("UTF8_STRING") == largest);
  EXPECT_EQ(AskWithXclip("TARGETS"), "TARGETS\nTIMESTAMP\nUTF8_STRING\ntext/plain;charset=utf-8\n");

  const v1::ActionResult cut = TryRead().result;
  const size_t left_out = cut.omitted_output_bytes();
  EXPECT_LE(cut.output().size(), 32 << 10);
  EXPECT_TRUE(cut.output() == Euros(5440) + "\n[... " + std::to_string(left_out) +
                                  " bytes left out. ...]\n" + largest.substr(3 * 5440 + left_out));
}

TEST_F(ClipboardTest, ReadsWhatAnApplicationCopiedUnlessItIsHugeOrStuck) {
  CopyWithXclip("caf\xE9", "STRING");
  EXPECT_EQ(TryRead().result.output(), "café");
  CopyWithXclip("\x89PNG", "image/png");
  EXPECT_THAT(TryRead(), Ended(v1::OUTCOME_DONE, "holds no text"));
  CopyWithXclip(std::string(3 << 20, 'x'));
  EXPECT_THAT(TryRead(), Ended(v1::OUTCOME_REFUSED, "more than 512 KiB"));
  EXPECT_EQ(AskWithXclip("UTF8_STRING").size(), 3 << 20);

  CopyWithXclip("今天 🙂");
  Freeze(programs_.back());
  EXPECT_THAT(TryRead(), Ended(v1::OUTCOME_REFUSED, "did not hand its text over"));
  Do(Write("mine again"));
  EXPECT_EQ(TryRead().result.output(), "mine again");
}

TEST_F(ClipboardTest, PastesExactTextIntoAnEditor) {
  Must(WriteFile(PathOf("note"), ""));
  Launch({"mousepad", "--disable-server", PathOf("note")});
  std::string text = "-n\t今天 🙂\n";
  while (text.size() < 100'000) text += "and a line that makes it too long for one message\n";
  v1::Action paste;
  paste.mutable_paste()->set_text(text);
  EXPECT_TRUE(Do(paste).result.has_frame());
  EXPECT_THAT(Try(Action("paste { text: 'never' keys: 'nosuchkey' }")),
              Ended(v1::OUTCOME_REFUSED, "No input was sent"));
  const auto holds = [&](const std::string& expected) {
    return Eventually([&] {
      Do(Press("ctrl+s"));
      return ReadFile(PathOf("note")).value_or("") == expected;
    });
  };
  ASSERT_TRUE(holds(text));
  Do(Action("paste { keys: ['shift', 'insert'] }"));
  EXPECT_TRUE(holds(text + text));
}

}  // namespace
}  // namespace steadyhand::testing
