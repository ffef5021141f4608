#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"
#include "tests/unit/cli/command_line.h"

namespace steadyhand::cli {
namespace {

using testing::CommandLine;
using ::testing::HasSubstr;
using testing::Must;

TEST(UsageTest, BadInputExitsWith2AndNamesTheCause) {
  const testing::TempDir home;
  Must(WriteFile(home.path() / "typo.yaml", "\ngoal: a"));
  Must(WriteFile(home.path() / "two.txt", "one\r\ntwo\r\n"));
  for (const auto& [arguments, cause] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{}, "Usage"},
           {{"frobnicate"}, "frobnicate"},
           {{"run"}, "there is no task"},
           {{"run", "task"}, "STEADYHAND_PLANNER is not set"},
           {{"run", "caf\xE9"}, "not valid UTF-8"},
           {{"run", "task", "--bogus"}, "--bogus"},
           {{"run", "task", "--max-steps", "0"}, "from 1 to 10000"},
           {{"run", "task", "--tools", "computer,shel"}, "Did you mean \"shell\""},
           {{"run", "task", "--label", "alone"}, "KEY=VALUE"},
           {{"run", "task", "--request-id", ""}, "--request-id"},
           {{"run", "task", "--screen", "800x600"}, "--local"},
           {{"run", "task", "--local", "--screen", "big"}, "1280x800"},
           {{"run", "task", "--local", "--screenshots", "typo.yaml"}, "cannot save screenshots"},
           {{"run", "task", "--input", "typo.yaml"}, "PATH=@FILE"},
           {{"run", "task", "--input", "a=@missing.csv"}, "missing.csv"},
           {{"run", "task", "--local", "--save-outputs", "typo.yaml"}, "cannot save outputs"},
           {{"respond", "abc", "--yes"}, "WAIT"},
           {{"respond", "abc", "7"}, "say how to respond"},
           {{"respond", "abc", "7", "--yes", "--no"}, "excludes"},
           {{"send", "abc"}, "TEXT"},
           {{"act", "abc"}, "say what to do"},
           {{"act", "abc", "type", "two", "words"}, "action 2, \"words\": there is no such"},
           {{"act", "abc", "click", "640", "400"}, "a point such as 640,400, found \"640\""},
           {{"act", "abc", "scroll", "1,1", "down"}, "notches, found nothing"},
           {{"act", "abc", "key", "ctrl+bogus"}, "bogus"},
           {{"act", "abc", "wait", "2"}, "a duration"},
           {{"act", "abc", "{clik: {}}"}, "Did you mean \"click\""},
           {{"act", "abc", "key", "a", "--screenshot", "no/such.png"}, "cannot save"},
           {{"act", "abc", "--check-file", "out"}, "--done"},
           {{"open", "--app", "xterm -e 'top"}, "open quote"},
           {{"act", "abc", "--scene", "s", "click", "1,1"}, "--scene needs"},
           {{"open", "--viewport", "wide"}, "1280x800"},
           {{"open", "--idle", "0"}, "--idle"},
           {{"predict", "abc", "missing.png"}, "missing.png"},
           {{"controls", "input", "abc"}, "give actions"},
           {{"sessions", "--state", "runing"}, "Did you mean \"running\""},
           {{"sessions", "--csv", "--json"}, "excludes"},
           {{"totals", "--by", "label:"}, "day, model or label:KEY"},
           {{"totals", "--by", "label:a", "--label", "b=c"}, "one label at a time"},
           {{"resolve", "abc"}, "--posted or --not-posted"},
           {{"resolve", "abc", "--posted=false"}, "posted"},
           {{"resolve", "--in-doubt", "--posted", "--yes"}, "say what to resolve"},
           {{"resolve", "", "--label", "a=b", "--posted"}, "must not be empty"},
           {{"resolve", "--label=a=b", "--posted", "--note=", "--dry-run"}, "must not be empty"},
           {{"hold", "--all", "--local"}, "no history"},
           {{"retry", "--yes"}, "say what to retry"},
           {{"retry", "abc", "--model", "other"}, "use --set-model"},
           {{"retry", "--state", "failed", "--task", "new"}, "SESSION"},
           {{"retention", "--images", "30"}, "such as 30d"},
           {{"hold", "abc", "--all"}, "a session, or --all"},
           {{"delete", "--local", "abc"}, "there is no session"},
           {{"routine", "delete", "invoice@1"}, "pass --yes"},
           {{"mcp"}, "STEADYHAND_PLANNER is not set"},
           {{"mcp", "--local", "-f", "-"}, "standard input"},
           {{"run", "-f", "missing.yaml"}, "missing.yaml"},
           {{"run", "-f", "typo.yaml"}, "typo.yaml:2: unknown key"},
           {{"run", "task", "--secret", "a=@two.txt"}, "two.txt:2: the file must hold one value"},
           {{"retention", "--images", "6M"}, "such as 30d"},
           {{"up"}, "--dir"},
           {{"history", "--local", "a b"}, "sessions/ID"},
           {{"history", "--local", "abc"}, "there is no session"},
           {{"cancel"}, "say what to cancel"},
           {{"pause", "--pool", ""}, "--pool"},
           {{"pause", "--label", ""}, "--label"},
           {{"demo", "--live"}, "ANTHROPIC_API_KEY"},
       }) {
    CommandLine command(home.path(), arguments);
    EXPECT_EQ(command.Wait(), 2) << cause;
    EXPECT_THAT(command.Errors(), HasSubstr(cause));
    EXPECT_EQ(command.Output(), "");
  }
}

TEST(UsageTest, FlagsOverrideTheFile) {
  const testing::TempDir home;
  Must(WriteFile(home.path() / "spec.yaml",
                 "{goals: {task: old}, instructions: kept, limits: {max_steps: 3}}"));
  CommandLine command(home.path(), {"run", "-f", "spec.yaml", "--dry-run", "--max-steps", "010",
                                    "--tools", "shell,editor", "--label", "a=b=c,d", "[demo]"});
  ASSERT_EQ(command.Wait(), 0) << command.Errors();
  EXPECT_EQ(command.Output(),
            R"({"goals":[{"task":"[demo]"}],"instructions":"kept",)"
            R"("tools":{"enabled":["TOOL_SHELL","TOOL_EDITOR"]},"limits":{"maxSteps":10},)"
            R"("labels":{"a":"b=c,d"}})"
            "\n");
}

TEST(UsageTest, TheBrowsersFlagsAddItToTheTools) {
  const testing::TempDir home;
  CommandLine command(home.path(), {"run", "task", "--dry-run", "--base-url", "http://a",
                                    "--viewport", "800x600", "--browser-allow", "upload"});
  ASSERT_EQ(command.Wait(), 0) << command.Errors();
  EXPECT_THAT(command.Output(),
              HasSubstr(R"(["TOOL_COMPUTER","TOOL_BROWSER"]},"browser":{"baseUrl":"http://a",)"
                        R"("viewport":{"width":800,"height":600},"optionalActions":["upload"]})"));
}

TEST(UsageTest, AnApplicationsCommandIsSplitAsByAShellWithNothingExpanded) {
  const testing::TempDir home;
  CommandLine command(home.path(),
                      {"run", "task", "--dry-run", "--app", R"( a\ b 'c "d'"e\"\f" '' $HOME *)"});
  ASSERT_EQ(command.Wait(), 0) << command.Errors();
  EXPECT_THAT(command.Output(), HasSubstr(R"(["a b","c \"de\"\\f","","$HOME","*"])"));
}

TEST(UsageTest, AnUnreachableServiceExitsWith3) {
  const testing::TempDir home;
  const std::string address = absl::StrCat("127.0.0.1:", Must(process::FreePort()));
  CommandLine by_variable(home.path(), {"sessions"}, {{"STEADYHAND_RECORDER", address}});
  CommandLine by_folder(home.path(), {"run", "task", "--dir", "stopped"});
  EXPECT_EQ(by_variable.Wait(), 3);
  EXPECT_THAT(by_variable.Errors(), HasSubstr(address));
  EXPECT_EQ(by_folder.Wait(), 3);
}

}  // namespace
}  // namespace steadyhand::cli
