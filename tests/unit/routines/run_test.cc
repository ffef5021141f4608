#include "services/planner/routines/run.h"

#include <google/protobuf/text_format.h>

#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

v1::Routine RoutineThatTypes(const std::string& text) {
  v1::Routine routine;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      R"(parameters { key: "a" value: "first" } parameters { key: "b" value: "second" }
         spec { goals { task: "Enter it." } secrets { name: "pin" } }
         steps { expect {} action { type_text { text: ")" +
          text + R"(" } } })",
      &routine));
  return routine;
}

v1::SessionSpec RunWith(const std::string& a, const std::string& b) {
  v1::SessionSpec spec;
  (*spec.mutable_routine()->mutable_values())["a"] = a;
  (*spec.mutable_routine()->mutable_values())["b"] = b;
  return spec;
}

TEST(RoutineRunTest, ValuesCannotJoinToHaveASecretTyped) {
  const v1::RoutineRun run = RunWith("{", "{secret:pin}}").routine();
  for (const char* text : {"{{a}}{{b}}", "{{{b}}", "{{a}}{secret:pin}}"}) {
    EXPECT_THAT(planner::CheckValues(RoutineThatTypes(text), run),
                IsError(absl::StatusCode::kInvalidArgument, "a part of a placeholder"))
        << text;
  }
  EXPECT_TRUE(planner::CheckValues(RoutineThatTypes("{{a}} {{b}}{{secret:pin}}"), run).ok());
}

TEST(RoutineRunTest, NoValueIsEmptyEvenBesideOtherText) {
  EXPECT_THAT(planner::CheckValues(RoutineThatTypes("{{a}}\\t{{b}}"), RunWith("", "x").routine()),
              IsError(absl::StatusCode::kInvalidArgument, "a cannot be empty"));
}

TEST(RoutineRunTest, ValuesStayTextInARunsOwnChangesToo) {
  const v1::Routine routine = RoutineThatTypes("{{a}} {{b}}");
  v1::SessionSpec joined = RunWith("{", "{secret:pin}}");
  joined.set_instructions("{{a}}{{b}}");
  EXPECT_THAT(planner::SpecOfRun(routine, joined),
              IsError(absl::StatusCode::kInvalidArgument, "a part of a placeholder"));
  v1::SessionSpec quoted = RunWith("x; id", "y");
  quoted.add_goals()->add_checks()->mutable_command()->set_run("grep '{{a}}' ledger");
  EXPECT_THAT(planner::SpecOfRun(routine, quoted),
              IsError(absl::StatusCode::kInvalidArgument, "could become shell syntax"));
}

TEST(RoutineRunTest, AValueThatWasASecretIsTypedButNotLookedFor) {
  const v1::Routine routine = RoutineThatTypes("{{a}} {{b}}");
  v1::SessionSpec scrubbed = routine.spec();
  scrubbed.MergeFrom(RunWith("{{secret:pin}}", "other"));
  const v1::RoutineStep step = Must(planner::StepsOfRun(routine, scrubbed)).Get(0);
  EXPECT_EQ(step.action().type_text().text(), "{{secret:pin}} other");
  ASSERT_EQ(step.expect().substitutions_size(), 1);
  EXPECT_EQ(step.expect().substitutions(0).now(), "other");
}

}  // namespace
}  // namespace steadyhand::testing
