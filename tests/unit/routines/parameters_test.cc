#include "services/planner/routines/parameters.h"

#include <google/protobuf/text_format.h>

#include "services/lib/base/status.h"
#include "services/lib/templating/slots.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;

// The session typed INV-2041, 12 and `typed`, and has a goal with more of `goal`.
absl::StatusOr<v1::Routine> Saved(const std::string& typed, const std::string& goal,
                                  bool edited = false) {
  v1::Routine routine;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(parameters { key: "number" value: "INV-2041" } parameters { key: "count" value: "12" }
         steps { action { type_text { text: "INV-2041\t12" } } }
         steps { action { )" +
          typed + R"( } } spec { goals { task: "Post 12 of INV-2041 on 2026-01-12 in EUR." )" +
          goal + "} }",
      &routine));
  const v1::SessionSpec spec = routine.spec();
  RETURN_IF_ERROR(
      planner::Parameterize(routine, edited ? spec : v1::SessionSpec(), spec.goals(0).task()));
  return routine;
}

std::string Typing(const std::string& text) { return "type_text { text: '" + text + "' }"; }

TEST(ParametersTest, AShortValueIsNotFoundInsideOtherTexts) {
  const v1::Routine routine = Must(Saved(Typing("2026-01-12"), ""));
  EXPECT_EQ(routine.steps(0).action().type_text().text(), "{{number}}\t{{count}}");
  EXPECT_EQ(routine.steps(1).action().type_text().text(), "2026-01-12");
  EXPECT_EQ(routine.spec().goals(0).task(), "Post {{count}} of {{number}} on 2026-01-12 in EUR.");
}

TEST(ParametersTest, WhatTheCallerNeverSaidIsNotTypedAgainUnasked) {
  for (const std::string& typed : {Typing("4711"), Typing("12 Main St"), Typing("2041"),
                                   Typing("Re: INV-2041"), std::string("press_keys { keys: '7' }"),
                                   std::string("key_down { keys: ['shift', 'x'] }")}) {
    EXPECT_EQ(ReasonOf(Saved(typed, "").status()), "UNEXPLAINED_TEXT") << typed;
  }
  EXPECT_TRUE(Saved("press_keys { keys: ['ctrl', 's'] }", "").ok());
}

TEST(ParametersTest, NoCheckKeepsAnOldValueUnnoticed) {
  for (const std::string check :
       {"command { run: 'grep INV-2041 ledger' }", "file { content { contains: 'INV-2041,5' } }",
        R"(file { content { pattern: '\\bINV\\-2041\\b' } })", "file { content { equals: '12' } }",
        "file { path: 'xINV-2041.pdf' }"}) {
    EXPECT_THAT(Saved(Typing("EUR"), "checks {" + check + "}"), IsError(kInvalid, "in the edit"))
        << check;
  }
  const v1::Routine edited =
      Must(Saved(Typing("EUR"), "checks { file { content { contains: 'INV-2041 ok' } } }", true));
  EXPECT_EQ(edited.spec().goals(0).checks(0).file().content().contains(), "{{number}} ok");
}

TEST(ParametersTest, ASlotWithinQuotesIsRefused) {
  const std::string typed = R"(type_text { text: "EUR" })";
  EXPECT_TRUE(Saved(typed, R"(checks { command { run: "grep {{number}} f" } })", true).ok());
  EXPECT_THAT(Saved(typed, R"(checks { command { run: "grep '{{number}}' f" } })", true)
                  .status()
                  .ToString(),
              ::testing::HasSubstr("could become shell syntax"));
}

TEST(ParametersTest, AValueStaysOneTextInEachSyntax) {
  templating::Values values;
  values["a"] = "x'; $(id) .*";
  EXPECT_EQ(templating::Filled("echo {{a}}", values, templating::Syntax::kShell),
            R"(echo 'x'\''; $(id) .*')");
  EXPECT_EQ(templating::Filled("{{a}}", values, templating::Syntax::kPattern),
            R"(x\'\;\ \$\(id\)\ \.\*)");
  EXPECT_EQ(templating::Filled("{{a}}", values, templating::Syntax::kUrl),
            "x%27%3B%20%24%28id%29%20.%2A");
}

}  // namespace
}  // namespace steadyhand::testing
