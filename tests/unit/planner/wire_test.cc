// Reading what a model API sends: streams, JSON and advice to retry.

#include <random>

#include "services/lib/json/json.h"
#include "services/planner/http/reply_stream.h"
#include "services/planner/http/retry.h"
#include "services/planner/http/sse.h"
#include "tests/support/checks.h"

namespace steadyhand::planner {
namespace {

using ::testing::ElementsAre;
using testing::IsError;
using testing::Must;

TEST(SseTest, GivesTheSameEventsHoweverTheBytesAreCut) {
  const std::string stream =
      "\uFEFF"
      "data: é🙂\r\n: comment\r\nevent: one\r\n\r\n"
      "data:two\rdata:  lines\r\r"
      "event: no data\n\n"
      "data: last\n\n"
      "data: unfinished\n";
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    http::SseParser parser;
    std::vector<std::string> events;
    for (size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = random() % 9;
      Must(parser.Feed(stream.substr(at, size), [&](absl::string_view data) {
        events.emplace_back(data);
        return absl::OkStatus();
      }));
    }
    ASSERT_THAT(events, ElementsAre("é🙂", "two\n lines", "last")) << "round " << round;
  }
}

TEST(SseTest, ALineAnEventAndAFrameAreEachBounded) {
  const auto feed = [](absl::string_view media_type, const std::string& bytes) {
    return http::ReplyStream(media_type).Feed(bytes, [](absl::string_view) {
      return absl::OkStatus();
    });
  };
  const auto too_large = IsError(absl::StatusCode::kUnavailable, "larger than 8 MiB");
  const std::string line = "data: " + std::string(http::kMaxEventBytes / 2, 'a');
  EXPECT_TRUE(feed("text/event-stream", line + "\n\n" + line + "\n\n").ok());
  EXPECT_THAT(feed("text/event-stream", line + line), too_large);
  EXPECT_THAT(feed("text/event-stream", line + "\n" + line + "\n"), too_large);
  // It announces 16 MiB, with the right checksum.
  const std::string prelude("\x01\x00\x00\x00\x00\x00\x00\x00\xa9\x88\xdf\xf7", 12);
  EXPECT_THAT(feed("application/vnd.amazon.eventstream", prelude), too_large);
}

TEST(JsonTest, MendsOnlyWhatIsBroken) {
  EXPECT_EQ(MendJson(R"("\ud83d\ude42 \\ud83d")"), R"("\ud83d\ude42 \\ud83d")");
  EXPECT_EQ(MendJson(R"("\ud83d\ud83d\ude42\ude42")"), R"("\ufffd\ud83d\ude42\ufffd")");
  EXPECT_EQ(MendJson("\"caf\351\\"), "\"caf\uFFFD\\");
}

TEST(JsonTest, AnyStringOfEscapesAndBytesParsesOnceMended) {
  const std::vector<std::string> pieces = {"\\ud83d",  "\\ude42",  "\\u0000", "\\\\", "ud83d",
                                           "\xf0\x9f", "\x99\x82", "\xff",    "é"};
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (size_t count = random() % 8; count > 0; --count) text += pieces[random() % pieces.size()];
    ASSERT_TRUE(ParseObject(MendJson(R"({"a":")" + text + R"("})")).ok()) << text;
  }
}

TEST(JsonTest, RefusesWhatIsNoObjectOrTooDeep) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(ParseObject("[]"), IsError(kInvalid, "not a well-formed JSON object"));
  EXPECT_THAT(ParseObject(std::string("{}\0x", 4)), IsError(kInvalid, "not a well-formed"));
  EXPECT_THAT(ParseObject(R"({"a":)" + std::string(1'000'000, '[')),
              IsError(kInvalid, "nested too deeply"));
}

TEST(RetryTest, FollowsAPlausibleRequestedDelay) {
  const absl::Time now =
      absl::FromCivil(absl::CivilSecond(2026, 1, 2, 3, 4, 5), absl::UTCTimeZone());
  const auto delay = [&](std::map<std::string, std::string> headers) {
    return http::RequestedDelay({.status = 429, .headers = std::move(headers)}, now);
  };
  EXPECT_EQ(delay({{"retry-after-ms", "250"}, {"retry-after", "9"}}), absl::Milliseconds(250));
  EXPECT_EQ(delay({{"retry-after", "1.5"}}), absl::Milliseconds(1500));
  EXPECT_EQ(delay({{"retry-after", "Fri, 02 Jan 2026 03:04:35 GMT"}}), absl::Seconds(30));
  for (const char* value : {"", "0", "-3", "nan", "inf", "soon", "Thu, 01 Jan 2026 00:00:00 GMT"}) {
    EXPECT_EQ(delay({{"retry-after", value}}), std::nullopt) << value;
  }
}

TEST(RetryTest, BackoffDoublesUpToALimitWithJitterDownwards) {
  for (const auto& [failures, seconds] : {std::pair{0, 0.5}, {1, 1}, {4, 8}, {1000, 8}}) {
    const double pause = absl::ToDoubleSeconds(http::Backoff(absl::Milliseconds(500), failures));
    EXPECT_GE(pause, 0.75 * seconds);
    EXPECT_LE(pause, seconds);
  }
}

}  // namespace
}  // namespace steadyhand::planner
