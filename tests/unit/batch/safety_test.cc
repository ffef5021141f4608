#include "services/lib/templating/safety.h"

#include <gmock/gmock.h>

namespace steadyhand::templating {
namespace {

bool StaysText(const v1::SessionSpec& spec, const std::string& a = "x",
               const std::string& b = "y") {
  Values values;
  values["a"] = a;
  values["b"] = b;
  return CheckValuesStayText(spec, values).ok();
}

TEST(SafetyTest, InACommandASlotMustStandWhereItsQuotesHold) {
  v1::SessionSpec spec;
  v1::CommandCheck& command = *spec.add_goals()->add_checks()->mutable_command();
  for (const char* source :
       {"grep -F -- {{a}} f", R"(awk '{print "}' "$HOME/${x}\"" <f | grep x{{a}}{{b}})",
        "# it's\n# so\n[ $(cat f) = {{a}} ]", R"(a={{a}}; [[ "$a" == `id` ]])",
        "grep x <<< {{a}}"}) {
    command.set_run(source);
    EXPECT_TRUE(StaysText(spec)) << source;
  }
  for (const char* source :
       {"grep '{{a}}' f", R"(grep "{{a}}" f)", R"(echo "'" "'{{a}}")", "echo `echo {{a}}`",
        "echo ${{a}}", "echo \\{{a}}", "cat <<E\n{{a}}\nE", "true # {{a}}", "echo $(({{a}}))",
        "[[ {{a}} -gt 1 ]]", "echo $'\\'' '{{a}}", "echo ${x:{{a}}}", "echo {{a}} '{{b}}'"}) {
    command.set_run(source);
    EXPECT_FALSE(StaysText(spec)) << source;
  }
}

TEST(SafetyTest, InAPatternASlotMustStandForALiteral) {
  v1::SessionSpec spec;
  v1::TextMatch& match = *spec.add_goals()->add_checks()->mutable_file()->mutable_content();
  for (const char* pattern : {"^{{a}}$", R"((?m)^\[[^\]]+[[:alpha:]]{2}\\({{a}}|{{b}}))"}) {
    match.set_pattern(pattern);
    EXPECT_TRUE(StaysText(spec)) << pattern;
  }
  for (const char* pattern :
       {"[{{a}}]", "[^]{{a}}]", R"(\{{a}})", R"(\Q{{a}}\E)", "x{1,{{a}}}", "(?{{a}})"}) {
    match.set_pattern(pattern);
    EXPECT_FALSE(StaysText(spec)) << pattern;
  }
}

TEST(SafetyTest, AValueIsNeitherASelectorNorAProgram) {
  v1::SessionSpec spec;
  v1::PageCheck& page = *spec.add_goals()->add_checks()->mutable_page();
  page.set_selector("#row-{{a}}");
  EXPECT_TRUE(StaysText(spec, "INV-7"));
  EXPECT_FALSE(StaysText(spec, "7, body"));
  page.set_selector("text={{a}}");
  EXPECT_TRUE(StaysText(spec, "7, body"));

  v1::Launch& launch = *spec.mutable_desktop()->add_applications();
  for (const char* word : {"sh", "-c", "app \"$1\"", "sh", "{{a}}"}) launch.add_command(word);
  EXPECT_TRUE(StaysText(spec));
  launch.set_command(2, "app {{a}}");
  EXPECT_FALSE(StaysText(spec));
}

TEST(SafetyTest, AScriptIsFoundHoweverItsFlagIsSpelt) {
  for (const auto& words : std::vector<std::vector<std::string>>{
           {"bash", "-ce", "app {{a}}"},
           {"/bin/bash", "-euxc", "app {{a}}"},
           {"sh", "-c", "--", "app {{a}}"},
           {"xterm", "-e", "bash", "-co", "pipefail", "app {{a}}"},
           {"node", "--eval={{a}}"}}) {
    v1::SessionSpec spec;
    spec.mutable_desktop()->add_applications()->mutable_command()->Add(words.begin(), words.end());
    EXPECT_FALSE(StaysText(spec)) << words[0] << " " << words[1];
  }
}

TEST(SafetyTest, ValuesCannotFormOrChooseASecretsPlaceholder) {
  v1::SessionSpec spec;
  spec.set_instructions("{{secret:pin}} {{a}}{{b}}");
  EXPECT_TRUE(StaysText(spec, "{x}", "}}"));
  EXPECT_FALSE(StaysText(spec, "{", "{secret:pin}}"));
  spec.set_instructions("{{secret:{{a}}}}");
  EXPECT_FALSE(StaysText(spec));
}

}  // namespace
}  // namespace steadyhand::templating
