// How much of a page of known text is read. docs/targets.md quotes what this prints.

#include <iostream>
#include <regex>
#include <set>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/files.h"
#include "tests/integration/desktop/desktop_fixture.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

class WordsTest : public DesktopTest {};

std::multiset<std::string> WordsOfPage(const std::string& html) {
  const std::string body = html.substr(html.find("</style>"));
  return absl::StrSplit(std::regex_replace(body, std::regex("<[^>]*>|&nbsp;"), " "),
                        absl::ByAnyChar(" \n"), absl::SkipEmpty());
}

TEST_F(WordsTest, ReadsSmallLightAndBoxedTextAndDrawsTheGrid) {
  const std::string page = SourcePath("tests/integration/desktop/words.html");
  LaunchChromium("file://" + page);
  // The footer is the last thing on the page.
  ASSERT_TRUE(Eventually([&] { return Picture(Do(Action("wait {}"))).At(1000, 548) == 0x1F2937; }));
  const std::multiset<std::string> known = WordsOfPage(Must(ReadFile(page)));
  const size_t all = known.size();
  std::multiset<std::string> missed;
  executor::Performed observed;
  // Chromium paints a page piece by piece.
  EXPECT_TRUE(Eventually([&] {
    observed = Do(Action("observe { words: true grid { rows: 8 columns: 8 } }"));
    missed = known;
    for (const v1::Word& word : observed.result.observation().words()) missed.extract(word.text());
    return missed.size() <= all / 20;
  }));
  const v1::Observation& observation = observed.result.observation();
  std::cout << "Read " << all - missed.size() << " of " << all << " words exactly, among "
            << observation.words_size() << ", in " << observed.result.duration().ShortDebugString()
            << ". Missed: " << absl::StrJoin(missed, " ") << "\n";
  EXPECT_EQ(observation.grid().cells(0).text(), "Dashboard Open");
  EXPECT_THAT(observation.summary(), ::testing::HasSubstr(R"(with "Dashboard", "Customers")"));

  const Picture plain(observed);
  observed.picture = observed.grid_picture;
  const Picture with_grid(observed);
  EXPECT_NE(with_grid.At(1120, 750), plain.At(1120, 750));
  EXPECT_NE(with_grid.At(1200, 700), plain.At(1200, 700));
  EXPECT_EQ(with_grid.At(1200, 750), plain.At(1200, 750));
}

}  // namespace
}  // namespace steadyhand::testing
