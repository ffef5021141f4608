#include <sys/resource.h>

#include <random>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "tests/integration/desktop_host/host_fixture.h"

namespace steadyhand::testing {
namespace {

class EditorTest : public HostTest {
 protected:
  void SetUp() override {
    UseOrdinaryUser();
    StartWithoutDisplay();
  }

  v1::ActionResult View(const std::string& path, int first = 0, int last = 0) {
    v1::Action action;
    action.mutable_view_file()->set_path(path);
    action.mutable_view_file()->set_first_line(first);
    action.mutable_view_file()->set_last_line(last);
    return Perform(action);
  }
  v1::ActionResult Create(const std::string& path, const std::string& content) {
    v1::Action action;
    action.mutable_create_file()->set_path(path);
    action.mutable_create_file()->set_content(content);
    return Perform(action);
  }
  v1::ActionResult Replace(const std::string& path, const std::string& from,
                           const std::string& to) {
    v1::Action action;
    action.mutable_replace_in_file()->set_path(path);
    action.mutable_replace_in_file()->set_old_text(from);
    action.mutable_replace_in_file()->set_new_text(to);
    return Perform(action);
  }
  v1::ActionResult Insert(const std::string& path, int after_line, const std::string& text) {
    v1::Action action;
    action.mutable_insert_in_file()->set_path(path);
    action.mutable_insert_in_file()->set_after_line(after_line);
    action.mutable_insert_in_file()->set_text(text);
    return Perform(action);
  }

  std::string Content(const std::string& name) { return Must(ReadFile(shared() / name)); }
  std::string Replaced(const std::string& content, const std::string& from, const std::string& to) {
    Create("file", content);
    EXPECT_EQ(Replace("file", from, to).message(), "");
    return Content("file");
  }
  std::string Inserted(const std::string& content, int after_line, const std::string& text) {
    Create("file", content);
    EXPECT_EQ(Insert("file", after_line, text).message(), "");
    return Content("file");
  }
};

std::string Refusal(const v1::ActionResult& result) {
  return result.outcome() == v1::OUTCOME_REFUSED ? result.message() : "";
}

TEST_F(EditorTest, ReplacingChangesNoOtherByte) {
  EXPECT_EQ(Replaced("all:\n\techo old\n", "old", "new"), "all:\n\techo new\n");
  EXPECT_EQ(Replaced("a\r\nb\r\nc\r\n", "a\nb", "a\nx"), "a\r\nx\r\nc\r\n");
  EXPECT_EQ(Replaced("a\r\nb\r\nc\r\n", "a\r\nb", "a\r\nx"), "a\r\nx\r\nc\r\n");
  EXPECT_EQ(Replaced("a\r\nb\r\n", "a\r", "x\r"), "x\r\nb\r\n");
  EXPECT_EQ(Replaced("a\r\nb\r\n", "\nb", ""), "a\r\n");
  EXPECT_EQ(Replaced("a\r\nb", "b", "b\nc"), "a\r\nb\r\nc");
  EXPECT_EQ(Replaced("a\nb\n", "a\r\nb", "x\r\ny\r\nz"), "x\ny\nz\n");
  EXPECT_EQ(Replaced("a\r\nb\nc\r\nd", "a\nb\nc\nd", "A\nb\nc\nD"), "A\r\nb\nc\r\nD");
  EXPECT_EQ(Replaced("\xEF\xBB\xBFk=caf\xE9\r", "k=", "key="), "\xEF\xBB\xBFkey=caf\xE9\r");
}

TEST_F(EditorTest, ReplacingKeepsAFilesStyleOfLineBreakForAnyText) {
  std::mt19937 random(7);
  const auto text = [&] {
    std::string bytes(random() % 8, ' ');
    for (char& byte : bytes) byte = "ab\t\n\n\xFF"[random() % 6];
    return bytes;
  };
  const auto styled = [](const std::string& bytes, bool crlf) {
    return crlf ? absl::StrReplaceAll(bytes, {{"\n", "\r\n"}}) : bytes;
  };
  for (int round = 0; round < 300; ++round) {
    const std::string before = "\n" + text();
    const std::string from = text() + "#" + text();
    const std::string to = text();
    const std::string after = text();
    const bool file_crlf = round % 2 == 0;
    const bool model_crlf = round % 3 == 0;
    ASSERT_EQ(Replaced(styled(before + from + after, file_crlf), styled(from, model_crlf),
                       styled(to, model_crlf)),
              styled(before + to + after, file_crlf));
  }
}

TEST_F(EditorTest, InsertingAddsWholeLines) {
  EXPECT_EQ(Inserted("a\nb\n", 1, "\tx"), "a\n\tx\nb\n");
  EXPECT_EQ(Inserted("a\r\nb\n", 1, "x\ny\n"), "a\r\nx\r\ny\r\nb\n");
  EXPECT_EQ(Inserted("a\r\nb", 2, "x"), "a\r\nb\r\nx");
  EXPECT_EQ(Inserted("\xEF\xBB\xBFk\r\n", 0, "x"), "\xEF\xBB\xBFx\r\nk\r\n");
  EXPECT_EQ(Inserted("", 0, "x"), "x\n");
  EXPECT_THAT(Refusal(Insert("file", 2, "x")), HasSubstr("choose 0 to 1"));
}

TEST_F(EditorTest, KeepsModesAndLinks) {
  Output("echo old >script; chmod 775 script; ln -s script soft; ln -s deep/new dangling");
  Replace("soft", "old", "new");
  Output("ln script hard");
  Replace("script", "new", "newer");
  Create("~/dangling", "made\n");
  EXPECT_EQ(Output("stat -c %a script; readlink soft dangling; cat hard deep/new; ls -A | wc -l"),
            "775\nscript\ndeep/new\nnewer\nmade\n5\n");
}

TEST_F(EditorTest, RefusesWithTheCauseAndChangesNothing) {
  Create("file", "aaa\nb\nb\n");
  Output("mkfifo pipe; truncate -s 33M big; echo a >locked; chmod 444 locked; ln -s loop loop");
  EXPECT_THAT(Refusal(Replace("file", "c", "x")), HasSubstr("does not occur"));
  EXPECT_THAT(Refusal(Replace("file", "b", "x")), HasSubstr("2 times, at lines 2, 3"));
  EXPECT_THAT(Refusal(Replace("file", "aa", "x")), HasSubstr("2 times"));
  EXPECT_THAT(Refusal(Replace("file", "", "x")), HasSubstr("empty"));
  EXPECT_THAT(Refusal(Replace("big", "a", "x")), HasSubstr("too large"));
  EXPECT_THAT(Refusal(Replace("locked", "a", "x")), HasSubstr("not writable"));
  EXPECT_THAT(Refusal(Create("pipe", "x")), HasSubstr("FIFO"));
  EXPECT_THAT(Refusal(Create("loop", "x")), HasSubstr("symbolic links"));
  EXPECT_THAT(Refusal(Create(".", "x")), HasSubstr("folder"));
  EXPECT_THAT(Refusal(Create("file/below", "x")), HasSubstr("Not a directory"));
  EXPECT_THAT(Refusal(Create(std::string("file\0x", 6), "x")), HasSubstr("NUL"));
  EXPECT_THAT(Refusal(View("pipe")), HasSubstr("FIFO"));
  EXPECT_THAT(Refusal(View("/dev/zero")), HasSubstr("device"));
  EXPECT_THAT(Refusal(View("missing")), HasSubstr("No such file"));
  EXPECT_THAT(Refusal(View("file", 4)), HasSubstr("has 3 lines"));
  EXPECT_THAT(Refusal(View("file", 3, 2)), HasSubstr("comes before"));
  EXPECT_EQ(Content("file") + Content("locked"), "aaa\nb\nb\na\n");
}

TEST_F(EditorTest, AFailedWriteLosesNothing) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small = {.rlim_cur = 1000, .rlim_max = usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  absl::StatusOr<std::unique_ptr<HostClient>> limited = HostClient::Spawn(options_);
  setrlimit(RLIMIT_FSIZE, &usual);
  host_ = Must(std::move(limited));
  Must(host_->Reset({}));

  Create("file", "keep this\n");
  EXPECT_THAT(Refusal(Replace("file", "keep", std::string(5000, 'x'))), HasSubstr("too large"));
  EXPECT_THAT(Refusal(Create("other", std::string(5000, 'x'))), HasSubstr("too large"));
  EXPECT_EQ(Output("ls -A; cat file"), "file\nkeep this\n");
}

TEST_F(EditorTest, ShowsNumberedLinesAndFolders) {
  Create("top/sub/file", "a\n\tb\xE9\r\nc");
  EXPECT_EQ(View("top/sub/file").output(), "     1\ta\n     2\t\tb\xE9\r\n     3\tc");
  EXPECT_EQ(View("top/sub/file", 2, 2).output(), "     2\t\tb\xE9\r\n");
  EXPECT_EQ(View("top/sub/file", 3, 99).output(), "     3\tc");
  Output("mkdir -p top/.git/x; ln -s sub top/link");
  EXPECT_EQ(View("top").output(),
            "     1\t.git/\n     2\tlink -> sub\n     3\tsub/\n     4\tsub/file\n");
}

TEST_F(EditorTest, ALongFileSaysWhereToReadOn) {
  Output("seq 100000 >file");
  const v1::ActionResult first = View("file");
  EXPECT_GT(first.omitted_output_bytes(), 0);
  const int next = std::stoi(first.output().substr(first.output().find("from line ") + 10));
  EXPECT_THAT(first.output(), HasSubstr(absl::StrCat("\t", next - 1, "\n[...")));
}

TEST_F(EditorTest, OneHugeLineCanBeReadToItsEnd) {
  std::string line;
  for (int i = 0; line.size() < 500'000; ++i) absl::StrAppend(&line, i, "é🙂");
  Create("file", line);
  std::string seen;
  for (std::string path = "file"; seen.size() < line.size();) {
    const std::string view = View(path).output();
    ASSERT_THAT(view, ::testing::StartsWith("     1\t"));
    seen += view.substr(7, view.find('\n') - 7);
    if (const size_t mark = view.find("#byte="); mark != std::string::npos) {
      path = "file" + view.substr(mark, view.find(' ', mark) - mark);
    }
  }
  EXPECT_TRUE(seen == line);
}

}  // namespace
}  // namespace steadyhand::testing
