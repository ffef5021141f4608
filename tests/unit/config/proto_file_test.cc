#include "services/lib/config/proto_file.h"

#include <random>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/json_util.h>

#include "steadyhand/internal/v1/config.pb.h"
#include "steadyhand/v1/session.pb.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"

namespace steadyhand::config {
namespace {

using ::testing::HasSubstr;
using testing::IsError;
using testing::Must;

constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;

template <typename Message = v1::SessionSpec>
Message Parse(absl::string_view text) {
  Message message;
  Must(ParseProto(text, "spec.yaml", message));
  return message;
}

template <typename Message = v1::SessionSpec>
std::string Refusal(absl::string_view text) {
  Message message;
  const absl::Status status = ParseProto(text, "spec.yaml", message);
  EXPECT_EQ(status.code(), kInvalid) << text.substr(0, 200);
  return std::string(status.message());
}

std::string Utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(ConfigTest, EverySpellingOfAFileMeansTheSame) {
  v1::SessionSpec expected;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(goals {task: "é🙂\n"} model {effort: EFFORT_XHIGH} limits {max_steps: 7})", &expected));
  const std::string clean =
      "goals:\n- task: |\n    é🙂\nmodel: {effort: xhigh}\nlimits:\n  max_steps: 7\n";
  const std::u16string wide =
      u"\uFEFFgoals: [{task: \"é🙂\\n\"}]\r\nmodel: {effort: xhigh}\r\nlimits: {max_steps: 7}\r\n";
  for (const std::string& text : std::vector<std::string>{
           clean,
           "\xEF\xBB\xBF" + clean,
           "---\n" + clean + "---\n",
           absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
           absl::StrReplaceAll(clean, {{"\n", "\r"}}),
           absl::StrReplaceAll(clean, {{"max_steps", "maxSteps"}, {"xhigh", "EFFORT_XHIGH"}}),
           absl::StrReplaceAll(clean, {{"7", "007"}, {"xhigh", "XHigh"}}),
           Utf16(wide, false),
           Utf16(wide, true),
           std::string(
               "{\n\t\"goals\":\t[{\"task\":\"\\u00e9\\ud83d\\ude42\\n\"}],\n\t\"queue\": null,\n"
               "\t\"model\":{\"effort\":\"xhigh\"},\n\t\"limits\": {\"maxSteps\": \"7\"}\n}"),
       }) {
    EXPECT_EQ(Parse(text).DebugString(), expected.DebugString()) << text;
  }
}

TEST(ConfigTest, TextThatLooksLikeSomethingElseStaysText) {
  for (const char* word : {"no", "007", "1e3", "true", "1.10", "2026-01-31", "0x1F", "12:30"}) {
    EXPECT_EQ(Parse(absl::StrCat("labels: {a: ", word, "}")).labels().at("a"), word);
  }
  EXPECT_EQ(Parse(R"({"instructions": "\\ud83d\\ude42"})").instructions(), R"(\ud83d\ude42)");
}

TEST(ConfigTest, ANumberSignDoesNotSilentlyCutTextShort) {
  EXPECT_THAT(Refusal("labels: {a: é}\ninstructions: Pay invoice #42 now"),
              HasSubstr(R"(:2: "#" starts a comment)"));
  EXPECT_EQ(Parse("instructions: Pay # 42 is next").instructions(), "Pay");
  EXPECT_EQ(Parse("instructions: 'Pay #42' #1").instructions(), "Pay #42");
}

TEST(ConfigTest, DurationsNeedAUnit) {
  for (const auto& [text, seconds] :
       {std::pair{"90s", 90}, {"5m", 300}, {"1h30m", 5400}, {"1h 30m", 5400}, {"1.5H", 5400}}) {
    EXPECT_EQ(Parse(absl::StrCat("queue: {max_wait: ", text, "}")).queue().max_wait().seconds(),
              seconds);
  }
  for (const char* text : {"90", "inf", "soon", "9999999999h"}) {
    EXPECT_THAT(Refusal(absl::StrCat("queue: {max_wait: ", text, "}")), HasSubstr("such as 90s"));
  }
}

TEST(ConfigTest, AnErrorGivesFileLineAndCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"limits:\n  max_step: 3",
            R"(:2: limits: unknown key "max_step". Did you mean "max_steps"?)"},
           {"\ncolour: red", R"(:2: unknown key "colour". Choose from: goals, instructions)"},
           {"model:\n  effort: hihg",
            R"(:2: model.effort: unknown value "hihg". Did you mean "high"?)"},
           {"limits:\n  max_steps: 1\n  maxSteps: 2",
            ":3: limits.maxSteps: given twice, first on line 2"},
           {"labels:\n  a: 1\n  a: 2", ":3: labels.a: given twice"},
           {"limits: {max_steps: 3000000000}", ":1: limits.max_steps: expected a whole number"},
           {"limits: {max_steps: 2.5}", ":1: limits.max_steps: expected a whole number"},
           {"goals:\n- task: a\n- task: [b]",
            ":3: goals[1].task: expected one value, found a list"},
           {"limits: 5", R"(:1: limits: expected keys with values, found "5")"},
           {"\ninstructions: caf\xE9", ":2: not valid UTF-8"},
           {"instructions: a\n---\ninstructions: b", ":3: a second document"},
           {"\n{\"instructions\": \"\\ud83d\"}", ":2: invalid unicode"},
           {"goals: [", ":1: "},
           {"goals:\n\t- task: a",
            R"(:2: illegal block entry, at "\u0009- task: a". YAML is indented with)"},
           {",", ":1: "},
       }) {
    EXPECT_THAT(Refusal(text), HasSubstr("spec.yaml" + message));
  }
}

TEST(ConfigTest, AOneofTakesOneMember) {
  EXPECT_TRUE(Parse<v1::Action>("screenshot:").has_screenshot());
  EXPECT_THAT(Refusal<v1::Action>("screenshot: {}\nwait: {duration: 1s}"),
              HasSubstr(R"(:2: wait: cannot be given together with "screenshot")"));
}

TEST(ConfigTest, AliasesWorkButCannotBlowUp) {
  EXPECT_EQ(Parse("instructions: &a hello\nlabels: {b: *a}").labels().at("b"), "hello");
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    absl::StrAppend(&bomb, "a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
  }
  EXPECT_THAT(Refusal(bomb), HasSubstr("too large"));
  EXPECT_THAT(Refusal("goals: &a [*a]"), HasSubstr("contains itself"));
}

TEST(ConfigTest, DepthAndSizeAreBounded) {
  EXPECT_THAT(Refusal(std::string(1000, '[')), HasSubstr("nested more than 64 deep"));
  EXPECT_THAT(Refusal(std::string(kMaxFileBytes, '[')), HasSubstr("too large"));
  EXPECT_THAT(Refusal(std::string(kMaxFileBytes + 1, ' ')), HasSubstr("too large"));
}

TEST(ConfigTest, AnErrorLeavesTheMessageAlone) {
  v1::SessionSpec spec = Parse("instructions: old");
  EXPECT_THAT(ParseProto("instructions: new\nbad: 1", "x", spec), IsError(kInvalid, "x:2:"));
  EXPECT_EQ(spec.instructions(), "old");
}

TEST(ConfigTest, ReadsBackAnyTextThatProtobufWritesAsJson) {
  const std::vector<std::string> pieces = {"a",
                                           " ",
                                           "\t",
                                           "\n",
                                           "\r",
                                           "\\",
                                           "\"",
                                           "'",
                                           "#",
                                           ": ",
                                           "/",
                                           "é",
                                           "🙂",
                                           "\u2028",
                                           "\u0085",
                                           "\uFEFF",
                                           "\x7F",
                                           "\x04",
                                           std::string(1, '\0'),
                                           "null",
                                           "~",
                                           "\\u",
                                           "\U000E0001",
                                           "{",
                                           "*"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (size_t i = random() % 8; i > 0; --i) text += pieces[random() % pieces.size()];
    v1::SessionSpec spec;
    spec.set_instructions(text);
    (*spec.mutable_labels())[text] = text;
    std::string json;
    ASSERT_TRUE(google::protobuf::util::MessageToJsonString(spec, &json).ok());
    ASSERT_EQ(Parse(json).DebugString(), spec.DebugString()) << json;
  }
}

TEST(ConfigTest, TheExamplesAreValid) {
  v1::SessionSpec spec;
  Must(ReadProtoFile(testing::SourcePath("examples/session.yaml"), spec));
  EXPECT_EQ(spec.limits().max_duration().seconds(), 300);
  internal::v1::PlannerConfig planner;
  Must(ReadProtoFile(testing::SourcePath("examples/planner.yaml"), planner));
  EXPECT_EQ(planner.default_tenant().max_running(), 20);
}

}  // namespace
}  // namespace steadyhand::config
