#include "services/lib/base/text_file.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

#include "services/lib/base/files.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"
#include "tests/unit/config/encodings.h"

namespace steadyhand {
namespace {

using testing::Must;

auto IsRefusedWith(const char* words) {
  return testing::IsError(absl::StatusCode::kInvalidArgument, words);
}

TEST(TextFileTest, DecodesEachEncodingAndKeepsLineEnds) {
  const std::string text = "é漢🙂\r\nb\rc\n";
  const std::u16string wide = u"\uFEFFé漢🙂\r\nb\rc\n";
  for (const std::string& bytes : {text, "\uFEFF" + text, Utf16(wide, false), Utf16(wide, true)}) {
    EXPECT_EQ(Must(DecodeText(bytes)), text);
  }
  EXPECT_EQ(Must(DecodeText(Utf16(u"\uFEFF漢漢漢漢", false))), "漢漢漢漢");
  EXPECT_EQ(Must(DecodeText("\xFF\xFE")), "");
}

TEST(TextFileTest, NamesTheLineOfWhatIsNotText) {
  EXPECT_THAT(DecodeText("a\r\nb\rcaf\xE9\n"), IsRefusedWith("3: not valid UTF-8"));
  for (const bool order : {false, true}) {
    EXPECT_THAT(DecodeText(Utf16(u"no mark", order)), IsRefusedWith("1: this looks like UTF-16"));
  }
  EXPECT_THAT(DecodeText(std::string("a\nb\0c", 5)), IsRefusedWith("2: not valid UTF-8"));
  EXPECT_THAT(DecodeText(Utf16(u"\uFEFFa\n\xD83Dz", true)), IsRefusedWith("2: not valid UTF-16"));
  EXPECT_THAT(DecodeText(Utf16(u"\uFEFFa\n", false) + "b"), IsRefusedWith("2: not valid UTF-16"));
}

TEST(TextFileTest, APasswordLosesOnlyItsMarkAndItsLineEnds) {
  const testing::TempDir folder;
  const auto read = [&](const std::string& bytes) {
    Must(WriteFile(folder.path() / "pw", bytes));
    return ReadOneLineFile(folder.path() / "pw", 100);
  };
  for (const std::string& bytes :
       std::vector<std::string>{" pä ss ", " pä ss \n \t\n", "\uFEFF pä ss \r\n\r\n",
                                Utf16(u"\uFEFF pä ss \r\n", false)}) {
    EXPECT_EQ(Must(read(bytes)), " pä ss ");
  }
  EXPECT_THAT(read("\uFEFF\r\n"), IsRefusedWith("pw is empty"));
  EXPECT_THAT(read("one\r\n\r\ntwo"), IsRefusedWith("pw:3: the file must hold one value"));
  EXPECT_THAT(read("p\xE4ss"), IsRefusedWith("pw:1: not valid UTF-8"));
  EXPECT_THAT(read(std::string(101, 'a')), IsRefusedWith("limit of 100 bytes"));
}

TEST(TextFileTest, FilledLinesKeepTheirNumbers) {
  using ::testing::FieldsAre;
  EXPECT_THAT(FilledLines(" a \r\n\r\n\t\nb c\rd"),
              ::testing::ElementsAre(FieldsAre(1, "a"), FieldsAre(4, "b c"), FieldsAre(5, "d")));
}

TEST(TextFileDeathTest, StandardInputMayBeASocket) {
  const auto read_from_socket = [] {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) std::abort();
    Must(WriteAll(ends[0], "text"));
    close(ends[0]);
    dup2(ends[1], STDIN_FILENO);
    std::_Exit(Must(ReadFile("/dev/stdin")) == "text" ? 0 : 1);
  };
  EXPECT_EXIT(read_from_socket(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace steadyhand
