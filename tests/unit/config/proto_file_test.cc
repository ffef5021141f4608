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
#include "tests/unit/config/encodings.h"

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
  EXPECT_EQ(Parse(R"(instructions: "à\_\N")").instructions(), "à\u00A0\u0085");
  EXPECT_EQ(Parse(R"({"instructions": "\\ud83d\\ude42"})").instructions(), R"(\ud83d\ude42)");
}

TEST(ConfigTest, ANumberSignDoesNotSilentlyCutTextShort) {
  EXPECT_THAT(Refusal("labels: {a: é}\ninstructions: Pay invoice #42 now"),
              HasSubstr(R"(:2: "#" starts a comment)"));
  for (const char* text : {"Post in #general", "Post\n  in #general", "#42 is due"}) {
    EXPECT_THAT(Refusal(absl::StrCat("instructions: ", text)), HasSubstr("starts a comment"));
  }
  EXPECT_EQ(Parse("model: {id: a #the usual\n}").model().id(), "a");
  EXPECT_EQ(Parse("instructions: Pay # 42 is next").instructions(), "Pay");
  EXPECT_EQ(Parse("instructions: 'Pay #42' #1").instructions(), "Pay #42");
}

TEST(ConfigTest, WholeNumbersMayBeWrittenAsProgramsWriteThem) {
  for (const char* text : {"5000000", "5_000_000", "5000000.0", "5e+06"}) {
    EXPECT_EQ(Parse(absl::StrCat("limits: {max_tokens: ", text, "}")).limits().max_tokens(),
              5'000'000);
  }
  for (const char* text : {"5.000", "'5,000'", "5e-1", "5e30"}) {
    EXPECT_THAT(Refusal(absl::StrCat("limits: {max_tokens: ", text, "}")),
                HasSubstr("a whole number"));
  }
}

TEST(ConfigTest, DurationsNeedAUnit) {
  for (const auto& [text, seconds] : {std::pair{"90s", 90},
                                      {"5m", 300},
                                      {"1h30m", 5400},
                                      {"1h 30m", 5400},
                                      {"1.5H", 5400},
                                      {"1H30M", 5400},
                                      {"5 min", 300},
                                      {"1 hour 2 seconds", 3602},
                                      {"1d12h", 129600},
                                      {"0", 0}}) {
    EXPECT_EQ(Parse(absl::StrCat("queue: {max_wait: ", text, "}")).queue().max_wait().seconds(),
              seconds);
  }
  for (const char* text :
       {"90", "inf", "soon", "9999999999h", "6M", "1 5m", "1h30", "m", "1.2.3s", "'1,5h'"}) {
    EXPECT_THAT(Refusal(absl::StrCat("queue: {max_wait: ", text, "}")), HasSubstr("such as 90s"));
  }
}

TEST(ConfigTest, AnErrorGivesFileLineAndCause) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"limits:\n  max_step: 3",
            R"(:2: limits: unknown key "max_step". Did you mean "max_steps"?)"},
           {"\ncolour: red", R"(:2: unknown key "colour". Choose from: goals, instructions)"},
           {"\ntask: Pay", R"(:2: unknown key "task" (there is one under "goals"). Choose)"},
           {"limits:\nmaxSteps: 3",
            R"(:2: unknown key "maxSteps" (there is one under "limits"). Choose)"},
           {"model:\n  id: a\n  labels: {a: b}",
            R"(:3: model: unknown key "labels" (there is one beside "model"). Choose)"},
           {"limits: {seconds: 3}", R"(:1: limits: unknown key "seconds". Choose from)"},
           {"pool: a", R"(:1: unknown key "pool" (there is one under "desktop"). Did you mean)"},
           {"model: {model: a}", R"(:1: model: unknown key "model". Choose from: id)"},
           {"key: a", R"(:1: unknown key "key". Choose from)"},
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
           {"goals:\n\t- task: a", ":2: illegal block entry. YAML is indented with spaces"},
           {"limits:\n\tmax_steps: 1", ":2: illegal map value. YAML is indented with spaces"},
           {"labels: {a: b}\ninstructions: \"Pay\nlimits: {max_steps: 1}\n",
            ":2: a quote that opens"},
           {"model:\n  id: “claude”", ":2: a curly quote does not quote"},
           {"limits:\n\u00A0\u00A0max_steps: 1", ":2: a no-break space"},
           {"\ninstructions: !urgent Pay", R"(:2: "!" starts a tag)"},
           {"\ninstructions: Note: pay", ":2: illegal map value. Check the indentation, and quote"},
           {R"(instructions: "C:\Data")", ":1: unknown escape character. In double quotes, write"},
           {"```yaml\ninstructions: a\n```", ":1: unknown token. Remove the lines of Markdown"},
           {"{\n// why\n\"instructions\": \"a\"}",
            R"(:2: end of map flow not found. A comment starts with "#")"},
           {"{\"instructions\": \"a\"}\n// why",
            R"(:2: a second document starts here, but a file holds one. A comment starts with)"},
           {",", ":1: "},
       }) {
    EXPECT_THAT(Refusal(text), HasSubstr("spec.yaml" + message));
  }
  EXPECT_THAT(Refusal("instructions: “Pay”"), ::testing::EndsWith("or around the whole text"));
}

TEST(ConfigTest, AOneofTakesOneMember) {
  EXPECT_TRUE(Parse<v1::Action>("screenshot:").has_screenshot());
  EXPECT_THAT(Refusal<v1::Action>("screenshot: {}\nwait: {duration: 1s}"),
              HasSubstr(R"(:2: wait: cannot be given together with "screenshot")"));
}

TEST(ConfigTest, AliasesAndMergeKeysWork) {
  EXPECT_EQ(Parse("instructions: &a hello\nlabels: {b: *a}").labels().at("b"), "hello");
  const auto config = Parse<internal::v1::PlannerConfig>(
      "default_tenant: &usual {max_running: 2, max_queued: 3}\n"
      "tenants:\n  a: {max_running: 4, <<: [*usual, {max_queued: 5}]}");
  EXPECT_EQ(config.tenants().at("a").ShortDebugString(), "max_running: 4 max_queued: 3");
  EXPECT_THAT(Refusal("labels: {<<: a}"), HasSubstr(R"(:1: "<<" takes keys)"));
}

TEST(ConfigTest, AMissingCoordinateIsNotZero) {
  for (const auto& [point, missing] :
       {std::pair{"{x: 5}", "y"}, {"{x: 5, y: }", "y"}, {"{y: 5}", "x"}, {"", "x"}}) {
    EXPECT_THAT(Refusal<v1::Action>(absl::StrCat("click:\n  target:\n    point: ", point)),
                HasSubstr(absl::StrCat(":3: click.target.point: \"", missing, "\" is missing")));
  }
  EXPECT_EQ(Parse<v1::Action>("click: {target: {point: {x: 0, y: 7}}}").ShortDebugString(),
            "click { target { point { y: 7 } } }");
}

TEST(ConfigTest, ASecretArrivesWholeOrIsRefusedUnseen) {
  const auto with_value = [](const char* value) {
    return absl::StrCat("secrets:\n- name: a\n  value: ", value, "\n");
  };
  for (const auto& [written, value] : {std::pair{"007", "007"},
                                       {"a#b!c&", "a#b!c&"},
                                       {"abcd  # of Ada", "abcd"},
                                       {"' &a #b '", " &a #b "}}) {
    EXPECT_EQ(Parse(with_value(written)).secrets(0).value(), value);
  }
  std::vector<std::string> texts = {
      "secrets: [{name: a, value: ab,xyzzy}]",
      "secrets: [{name: a, value:xyzzy}]",
      "secrets: [xyzzy]",
      "secrets:\n- totp: no\n    value xyzzy",
      "browser: {cookies: [{value: a,xyzzy}]}",
      "browser: {headers: [{value: a,xyzzy}]}",
      "browser: {url_token: xyzzy}",
  };
  for (const char* value :
       {"!xyzzy", "!a xyzzy", "! xyzzy", "&a xyzzy", "&xyzzy", "*xyzzy", "#xyzzy", "ab #xyzzy",
        "null", "xyzzy: a", "\"xyzzy", "\"xyzzy\\q\"", "[xyzzy", "“xyzzy”", "@xyzzy"}) {
    texts.push_back(with_value(value));
  }
  for (const std::string& text : texts) {
    EXPECT_THAT(Refusal(text), ::testing::Not(HasSubstr("xyzzy"))) << text;
  }
  EXPECT_THAT(Refusal<internal::v1::PlannerConfig>("providers: [{api_key:xyzzy}]"),
              HasSubstr(R"(unknown key "api_key:[masked]")"));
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
