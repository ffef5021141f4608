#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/text_format.h>

#include "services/lib/observation/geometry.h"
#include "services/lib/observation/grid.h"
#include "services/lib/observation/preview.h"
#include "services/lib/observation/scene.h"
#include "services/lib/observation/text_search.h"
#include "tests/support/checks.h"

namespace steadyhand::observation {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Must;
using ::testing::Not;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message))
    throw std::runtime_error("cannot parse " + text);
  return message;
}

std::string Told(const absl::StatusOr<v1::Point>& point) {
  return point.ok() ? absl::StrCat(point->x(), ",", point->y())
                    : std::string(point.status().message());
}

class TextSearchTest : public ::testing::Test {
 protected:
  // Each byte is 10 pixels wide, and 10 high.
  void Write(int x, int y, const std::string& text) {
    for (const absl::string_view piece : absl::StrSplit(text, ' ')) {
      const int width = 10 * static_cast<int>(piece.size());
      words_.emplace_back().set_text(std::string(piece));
      *words_.back().mutable_bounds() = ToRegion({x, y, width, 10});
      x += width + 10;
    }
  }

  std::string Find(const std::string& text, int match = 0) const {
    v1::Target target;
    target.set_text(text);
    target.set_match(match);
    return Told(FindText(ArrangeInPhrases(words_), target));
  }

  std::vector<v1::Word> words_;
};

TEST_F(TextSearchTest, FindsWholeWordsOfOnePhraseAndNeverGuesses) {
  Write(0, 0, "Save As...");
  Write(300, 0, "Copy");
  Write(0, 20, "Don’t | (CAFÉ)");
  Write(0, 40, "+");
  EXPECT_EQ(Find("  save   AS"), "50,5");
  EXPECT_EQ(Find("“Copy”:"), "320,5");
  EXPECT_EQ(Find("don't café"), "85,25");
  EXPECT_EQ(Find("+"), "5,45");
  for (const char* absent : {"Sav", "As Copy", "Copy Don't", "As Save", "Save As PDF", "-"})
    EXPECT_THAT(Find(absent), HasSubstr("was not found"));
  EXPECT_THAT(Find("Cppy"), HasSubstr(R"(most similar texts are at (320, 5) in "Copy"; )"));
  EXPECT_THAT(Find(" "), HasSubstr("at least one word"));
  EXPECT_THAT(Find("Copy", -1), HasSubstr("counted from 1"));
}

TEST_F(TextSearchTest, ListsSeveralMatchesInReadingOrderWhateverTheirCase) {
  Write(0, 50, "No refund");
  Write(400, 0, "REFUND");
  Write(100, 3, "Refund");
  EXPECT_THAT(Find("Refund"),
              HasSubstr(R"(3 times: match 1 at (130, 8) in "Refund"; match 2 at (430, 5) in )"
                        R"("REFUND"; match 3 at (60, 55) in "No refund".)"));
  EXPECT_EQ(Find("Refund", 2), "430,5");
  EXPECT_THAT(Find("Refund", 4), HasSubstr("there is no match 4"));
}

TEST_F(TextSearchTest, AnErrorHoldsAllOfAPhraseOrNoneOfIt) {
  Write(0, 0, "key " + std::string(250, 'a'));
  Write(0, 20, "key " + std::string(400, 'b'));
  EXPECT_THAT(Find("key"), HasSubstr("key " + std::string(250, 'a')));
  EXPECT_THAT(Find("key"), Not(HasSubstr("bb")));
}

TEST(GridTest, CellsTileAnUnevenScreen) {
  const auto size = Parse<v1::GridSize>("rows: 50 columns: 26");
  const v1::Grid grid = Must(LayGrid(size, {1279, 799}));
  int pixels = 0;
  for (const v1::Cell& cell : grid.cells()) {
    pixels += cell.bounds().width() * cell.bounds().height();
  }
  EXPECT_EQ(pixels, 1279 * 799);
  EXPECT_EQ(Told(FindCell(size, {1279, 799}, "z50")), "1254,791");
  for (const char* absent : {"A0", "A51", "AA1", "1A", ""})
    EXPECT_THAT(Told(FindCell(size, {1279, 799}, absent)), HasSubstr("from A1 to Z50"));
  EXPECT_THAT(Told(FindCell({}, {1279, 799}, "A1")), HasSubstr("no grid"));
  for (const char* bad : {"rows: 51 columns: 1", "rows: 1 columns: 27", "rows: -1 columns: 1", ""})
    EXPECT_FALSE(LayGrid(Parse<v1::GridSize>(bad), {1279, 799}).ok()) << bad;
}

TEST(SceneTest, DescribesAndResolvesOnABlankScreenOfAnySize) {
  const std::vector<uint32_t> white(size_t{200} * 100, 0xFFFFFF);
  const image::BitmapView pixels = {
      reinterpret_cast<const uint8_t*>(white.data()), {200, 100}, 800};
  Scene scene("one", pixels, {Parse<v1::Window>("title: 'Mail' focused: true bounds { x: 5 }")});
  const auto request = Parse<v1::Observe>("words: true grid { rows: 1 columns: 2 }");
  std::stop_source stopped;
  stopped.request_stop();
  EXPECT_TRUE(absl::IsCancelled(scene.Observe(request, {}, stopped.get_token()).status()));
  EXPECT_EQ(Must(scene.Observe(request, {3, 2}, {})).observation.summary(),
            R"(The screen has 200x100 pixels. It shows 1 window: "Mail" (0x0 at 5, 0). "Mail" has )"
            "the keyboard focus. Reading it gave 0 words. The grid has 1 row and 2 columns, from "
            "A1 at the top left to B1.");

  const auto resolve = [&](const std::string& action) {
    const auto resolved = scene.Resolve(Parse<v1::Action>(action), request.grid(), {});
    return resolved.ok() ? resolved->ShortDebugString() : resolved.status().ToString();
  };
  EXPECT_THAT(resolve("drag { path { cell: 'B1' scene: 'one' } path { point { x: 1 } } }"),
              HasSubstr("drag { path { point { x: 150 y: 50 } } path { point { x: 1 } } }"));
  EXPECT_THAT(resolve("move { target { cell: 'B1' scene: 'two' } }"), HasSubstr("another scene"));
  EXPECT_THAT(resolve("click { target { ref: 'ref_1' } }"), HasSubstr("for the browser"));
  EXPECT_THAT(resolve("click { target { text: 'OK' } }"), HasSubstr("No words could be read"));

  Scene speck("", pixels.Crop({0, 0, 1, 1}), {});
  EXPECT_EQ(Must(speck.Observe(Parse<v1::Observe>("words: true"), {}, {})).observation.words_size(),
            0);
}

TEST(PreviewTest, TellsApprovalsAndViolationsWithoutBeingAnOffence) {
  const auto policy = Parse<v1::Policy>(
      "blocked_actions: 'drag' approvals { name: 'pay' actions: 'click' exclude_requester: true }");
  const auto click = Parse<v1::Action>("click {}");
  const v1::ActionResult allowed = PreviewResult({click, click}, {policy}, {});
  EXPECT_EQ(allowed.outcome(), v1::OUTCOME_DONE);
  EXPECT_THAT(allowed.approval().rules(), ElementsAre("pay"));
  EXPECT_TRUE(allowed.approval().exclude_requester());

  const v1::ActionResult refused =
      PreviewResult({click, Parse<v1::Action>("drag {}")}, {policy}, {});
  EXPECT_EQ(refused.outcome(), v1::OUTCOME_REFUSED);
  EXPECT_EQ(refused.refusal(), v1::REFUSAL_UNSPECIFIED);
  EXPECT_EQ(refused.resolved_size(), 2);

  for (const char* bad : {"", "actions { shell {} }", "actions { browser { click {} } }"})
    EXPECT_FALSE(CheckPreview(Parse<v1::Preview>(bad)).ok()) << bad;
}

}  // namespace
}  // namespace steadyhand::observation
