#include "services/lib/policy/policy.h"

#include <algorithm>
#include <random>

#include <absl/strings/str_cat.h>
#include <google/protobuf/text_format.h>

#include "services/lib/base/text.h"
#include "tests/support/checks.h"

namespace steadyhand::policy {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::IsError;
using ::testing::Not;
using Texts = std::vector<std::string>;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message))
    throw std::runtime_error("cannot parse " + text);
  return message;
}

std::string Keys(const std::string& chord, const std::string& field = "keys") {
  std::string text;
  for (const std::string& name : testing::Must(keys::SplitChord(chord)))
    absl::StrAppend(&text, field, ": ", Quote(name), " ");
  return text;
}
std::string Press(const std::string& chord) { return "press_keys { " + Keys(chord) + "}"; }
std::string Down(const std::string& chord) { return "key_down { " + Keys(chord) + "}"; }
std::string Up(const std::string& chord) { return "key_up { " + Keys(chord) + "}"; }
std::string Type(const std::string& text) { return "type_text { text: " + Quote(text) + " }"; }
std::string Shell(const std::string& text) { return "shell { command: " + Quote(text) + " }"; }
std::string At(int x, int y) { return absl::StrCat("{ point { x: ", x, " y: ", y, " } }"); }
std::string Click(int x, int y) { return "click { target " + At(x, y) + " }"; }
std::string Move(int x, int y) { return "move { target " + At(x, y) + " }"; }
std::string Drag(const std::string& from, const std::string& to) {
  return "drag { path " + from + " path " + to + " }";
}

Verdict Judge(const Texts& policies, const Texts& batch, const Texts& earlier = {}) {
  Context context;
  for (const std::string& text : earlier) Advance(context, Parse<v1::Action>(text));
  std::vector<v1::Policy> parsed;
  for (const std::string& text : policies) {
    testing::Must(Validate(parsed.emplace_back(Parse<v1::Policy>(text))));
  }
  std::vector<v1::Action> actions;
  for (const std::string& text : batch) actions.push_back(Parse<v1::Action>(text));
  return Check(parsed, actions, context);
}

std::string Violation(const std::string& policy, const Texts& batch, const Texts& earlier = {}) {
  return Judge({policy}, batch, earlier).violation;
}

// Each action is judged alone.
void ExpectSorted(const std::string& policy, const Texts& refused, const Texts& allowed) {
  for (const std::string& action : refused)
    EXPECT_NE(Violation(policy, {action}), "") << policy << " allows " << action;
  for (const std::string& action : allowed)
    EXPECT_EQ(Violation(policy, {action}), "") << policy << " refuses " << action;
}

TEST(PolicyTest, AMistakeIsNamedWithItsField) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"allowed_actions: ['click', 'typing']", "allowed_actions[1]: unknown kind of action"},
      {"blocked_actions: 'screenshot'", "always allowed"},
      {"blocked_keys: 'ctrl+nope'", "blocked_keys[0]: unknown key"},
      {"blocked_keys: ''", "blocked_keys[0]"},
      {"max_actions_per_batch: -1", "max_actions_per_batch"},
      {"allowed_regions { width: 5 }", "allowed_regions[0]"},
      {"commands { block: '(' }", "commands.block[0]"},
      {"urls { allow: '' }", "urls.allow[0]"},
      {"approvals { actions: 'click' }", "approvals[0]: name"},
      {"approvals { name: 'a' }", "never apply"},
      {"approvals { name: 'a' keys: 'nope' }", "approvals[0]: keys[0]"},
  };
  for (const auto& [text, words] : mistakes) {
    const auto policy = Parse<v1::Policy>(text);
    EXPECT_THAT(Validate(policy), IsError(absl::StatusCode::kInvalidArgument, words));
    EXPECT_THAT(Check({policy}, {Parse<v1::Action>("wait {}")}, {}).violation, HasSubstr(words));
  }
  v1::Policy long_list;
  for (int i = 0; i <= 100; ++i) long_list.add_blocked_keys("a");
  EXPECT_THAT(Validate(long_list), IsError(absl::StatusCode::kInvalidArgument, "at most 100"));
}

TEST(PolicyTest, KindsAndCountsHoldUnderEveryPolicy) {
  ExpectSorted("allowed_actions: 'click'", {Type("a"), "wait {}", ""},
               {Click(1, 1), "screenshot {}"});
  EXPECT_EQ(Judge({"blocked_actions: 'shell'", "allowed_actions: ['shell', 'click']"},
                  {Click(1, 1), Shell("ls")})
                .violation,
            "Action 2 of 2 (shell) is of a kind that the policy does not allow.");
  const std::string wait = "wait {}";
  EXPECT_EQ(Violation("max_actions_per_batch: 2", {wait, wait}, {wait}), "");
  EXPECT_THAT(Violation("max_actions_per_batch: 2", {wait, wait, wait}), HasSubstr("at most 2"));
  EXPECT_EQ(Violation("max_actions_per_session: 3", {wait, wait}, {wait}), "");
  EXPECT_NE(Violation("max_actions_per_session: 3", {wait, wait}, {wait, wait}), "");
}

TEST(PolicyTest, AKeyCountsAsAllThatAnApplicationCouldTakeItFor) {
  ExpectSorted(
      "block_closing_windows: true",
      {Press("W+Control_R"), Press("ctrl+shift+U0051"), Press("win+q"), Press("Meta_L+F4"),
       Press("Hyper_L+w"), Press("altgr+KP_F4"), Press("ctrl+ц"), Press("XF86Switch_VT_4"),
       Type("\x17"), "click { " + Keys("ctrl+w", "modifiers") + "}",
       "scroll { " + Keys("cmd+q", "modifiers") + "}", Press("StickyKeys_Enable")},
      {Press("ctrl+s"), Press("alt+w"), Press("ц"), Press("F4"), Type("wq"), Up("ctrl+w")});
  ExpectSorted("blocked_keys: 'enter'",
               {Press("KP_Enter"), Press("Linefeed"), Press("ctrl+m"), Type("a\nb"), Type("\r")},
               {Press("m"), Type("a\tb")});
  ExpectSorted("blocked_keys: 'ctrl+alt+KP_Delete'",
               {Press("ctrl+alt+del"), Press("KP_Decimal+Alt_R+ctrl")}, {Press("ctrl+del")});
  ExpectSorted("blocked_keys: 'shift+tab'", {Press("ISO_Left_Tab"), Press("Shift_R+KP_Tab")},
               {Type("\t")});
  ExpectSorted("blocked_keys: 'ctrl++'", {Press("ctrl+shift+="), Press("ctrl+KP_Add")},
               {Press("ctrl+=")});
  ExpectSorted("blocked_keys: ['/', 'shift+w', 'é']", {Type("?"), Type("W"), Type("É")},
               {Type("w"), Type("ж")});
  ExpectSorted("", {}, {Press("StickyKeys_Enable"), Press("ctrl+w")});
}

TEST(PolicyTest, OnlyTheKeyThatWentDownComesUp) {
  const std::string policy = "block_closing_windows: true";
  EXPECT_NE(Violation(policy, {Press("w")}, {Down("ctrl"), Up("Control_R")}), "");
  EXPECT_NE(Violation(policy, {Type("w")}, {Down("ctrl"), Press("ctrl+a")}), "");
  EXPECT_EQ(Violation(policy, {Up("control"), Press("w")}, {Down("ctrl")}), "");
}

TEST(PolicyTest, NoSpellingOrderOrSplittingHidesAChordAndNoPartOfOneIsRefused) {
  const std::vector<Texts> spellings = {
      {"ctrl", "Control_L", "CONTROL_R", "ctl", "control-right"},
      {"alt", "option", "Alt_R", "Meta_L", "altgr"},
      {"cmd", "win", "Super_R", "meta", "Hyper_L"},
      {"enter", "Return", "KP_Enter", "numpad enter", "ISO_Enter"},
      {"del", "Delete", "KP_Delete", "KP_Decimal"},
      {"w", "W", "U0057", "U0077"},
  };
  const Texts bystanders = {"shift", "a", "F7", "Escape"};
  std::mt19937 random(5);
  const auto pick = [&](const Texts& names) { return names[random() % names.size()]; };
  for (int round = 0; round < 1000; ++round) {
    std::vector<Texts> chord = spellings;
    std::ranges::shuffle(chord, random);
    chord.resize(1 + random() % 3);
    // Under these names a rule is one key, and a press is no other.
    std::string rule;
    for (const Texts& names : chord)
      absl::StrAppend(&rule, rule.empty() ? "" : "+", names[random() % 3]);
    const std::string policy = "blocked_keys: " + Quote(rule);

    std::ranges::shuffle(chord, random);
    Texts earlier;
    Texts batch;
    std::string last = pick(bystanders);
    Texts part;
    for (size_t i = 0; i < chord.size(); ++i) {
      if (i > 0) part.push_back(Down(chord[i][random() % 3]));
      const std::string name = pick(chord[i]);
      if (i == 0 || random() % 3 == 0) {
        last = random() % 2 == 0 ? name + "+" + last : last + "+" + name;
      } else {
        (random() % 2 == 0 ? earlier : batch).push_back(Down(name));
      }
    }
    batch.push_back(pick({Press(last), Down(last), "drag { " + Keys(last, "modifiers") + "}"}));
    ASSERT_NE(Violation(policy, batch, earlier), "") << rule << ", round " << round;
    ASSERT_EQ(Violation(policy, part), "") << rule << ", round " << round;
  }
}

TEST(PolicyTest, RegionsHoldAlongADragAndWhereThePointerRests) {
  const std::string policy =
      "allowed_regions [{ x: 10 y: 10 width: 90 height: 90 }, { x: 100 y: 10 width: 100 height: "
      "20 }, { x: 300 y: 10 width: 50 height: 50 }]";
  ExpectSorted(
      policy,
      {Click(9, 10), Click(99, 100), Move(200, 10), "click {}", "button_down {}",
       "scroll { down: 1 }", Click(2147483647, 10), Drag(At(20, 20), At(250, 20)),
       Drag(At(20, 20), At(310, 20)), Drag(At(20, 90), At(190, 20)), Press("Pointer_Button1")},
      {Click(10, 10), Click(99, 99), Drag(At(20, 15), At(190, 25)), Drag(At(20, 20), At(20, 20)),
       Type("a")});
  EXPECT_EQ(Violation(policy, {"button_down {}", "button_up {}"}, {Move(20, 20)}), "");
  EXPECT_NE(Violation(policy, {"button_up {}"}, {Drag(At(20, 20), At(5, 5))}), "");
}

TEST(PolicyTest, CommandsAreMatchedWholeAndByLine) {
  ExpectSorted("commands { block: '^rm -rf' }",
               {Shell("rm -rf x"), Shell("ls\n  rm -rf x"), Shell("rm \\\n-rf x"),
                "launch { command: ['rm', '-rf', 'x'] }"},
               {Shell("echo rm -rf"), Type("rm -rf x")});
  ExpectSorted("commands { allow: '^ls( [a-z]+)*$' }", {Shell("ls; id"), Shell("ls\nid")},
               {Shell("ls tmp"), "shell { restart: true }"});
}

TEST(PolicyTest, AUrlIsReadAsABrowserWouldReadIt) {
  ExpectSorted(
      R"(urls { allow: '^https://erp\\.example\\.com/app/' })",
      {Type("https://other.example/"), Type("other.example.com\n"), Type("other.example/page"),
       Type("https://erp.example.com.other.example/app/"), Type("192.0.2.7:8080"),
       Type("https://erp.example.com:x@other.example/app/"), Type(R"(HTTPS:\\other.example)"),
       Type("https://erp.example.com/app/%2e%2e/admin"), Type("javascript:alert(1)"),
       Type("https://erp.example.com/app/?next=https://other.example"), Type("file:///etc"),
       Shell("curl 'http://other.example'"),
       "launch { command: ['browser', 'www.other.example'] }"},
      {Type("https://ERP.example.com.:443/app/1"), Type("erp.example.com/app/"), Type("https://"),
       Shell("curl \"https://erp.example.com/app/\" -o report.pdf && python3 main.py"),
       Type("ann.lee@example.com paid 12.50. Note: see data: a, about: b"), Type("ann.lee")});
  ExpectSorted(R"(urls { block: '^https?://bad\\.example/' })",
               {Type("BAD.example"), Type("http://me@b%61d.example."), Shell("wget bad.example")},
               {Type("https://good.example/bad.example/")});
}

TEST(PolicyTest, AUrlTypedInPiecesIsPutTogether) {
  const std::string policy = R"(urls { block: '^https://bad\\.example/' })";
  EXPECT_NE(Violation(policy, {Type("https://ba"), "wait {}", Type("d.example")}), "");
  EXPECT_NE(Violation(policy, {Press("e")}, {Type("go to bad.exa"), Press("m"), Type("pl")}), "");
  EXPECT_NE(Violation(policy, {Press("BackSpace")}, {Type("bad.examplex")}), "");
  EXPECT_EQ(Violation(policy, {Type("ba"), Press("Tab"), Type("d.example")}), "");
  EXPECT_THAT(Violation(policy, {Type("bad.example/?hunter2")}), Not(HasSubstr("hunter2")));
}

TEST(PolicyTest, ApprovalsNameEveryRuleThatApplies) {
  const Texts policies = {
      "approvals { name: 'submit' keys: 'enter' regions { x: 10 y: 10 width: 10 height: 10 } }",
      "approvals { name: 'typing' actions: 'type_text' commands: 'psql' exclude_requester: true }"};
  const Verdict verdict = Judge(
      policies, {"click {}", Click(5, 5), Move(15, 15), "button_down {}", Type("a\n"), Shell("ls"),
                 Shell("psql"), Drag(At(0, 0), At(19, 19)), Drag(At(0, 0), At(30, 30))});
  std::vector<int> indexes;
  indexes.reserve(verdict.approvals.size());
  for (const auto& [index, approval] : verdict.approvals) indexes.push_back(index);
  ASSERT_THAT(indexes, ElementsAre(0, 3, 4, 6, 7));
  EXPECT_THAT(verdict.approvals.at(4).rules(), ElementsAre("submit", "typing"));
  EXPECT_TRUE(verdict.approvals.at(4).exclude_requester());
  EXPECT_FALSE(verdict.approvals.at(3).exclude_requester());
}

std::string InBrowser(const std::string& action) { return "browser { " + action + " }"; }

TEST(PolicyTest, BrowserActionsAndPastesCountAsWhatTheyDo) {
  const std::string fill = InBrowser("fill { value: 'a' }");
  const std::string page_shot = InBrowser("screenshot {}");
  ExpectSorted("blocked_actions: 'browser'", {fill, InBrowser("read_text {}")},
               {page_shot, Click(1, 1)});
  ExpectSorted("blocked_actions: ['click', 'type_text', 'run_script']",
               {InBrowser(Click(1, 1)), fill, "paste { text: '' }", InBrowser("run_script {}")},
               {"paste {}", InBrowser("navigate {}"), "preview { actions { click {} } }"});
  ExpectSorted("allowed_actions: ['navigate', 'paste']", {fill, "paste { keys: 'enter' }"},
               {page_shot, InBrowser("navigate {}"), "paste { keys: ['shift', 'ctrl', 'V'] }"});
  ExpectSorted("blocked_actions: 'write_clipboard'", {"paste { text: 'a' }"}, {"paste {}"});
  ExpectSorted("blocked_actions: 'type_text'", {"write_clipboard { text: 'a' }"}, {"paste {}"});
  ExpectSorted("blocked_keys: ['ctrl+v', 'enter', 'alt']",
               {"paste {}", InBrowser(Press("ctrl+v")), InBrowser(Type("a\n")),
                InBrowser("click { modifiers: 'alt' }")},
               {"paste { keys: ['shift', 'insert'] text: 'a\\n' }", InBrowser(Type("a"))});

  const std::string urls = R"(urls { allow: '^https://ok\\.com/' })";
  ExpectSorted(urls,
               {InBrowser("navigate { url: 'https://no.com' }"), "paste { text: 'no.com' }",
                InBrowser("fill { value: 'no.com' }"), "write_clipboard { text: 'no.com' }"},
               {InBrowser("navigate { url: 'https://ok.com' }"),
                InBrowser("navigate { url: '/files/no.com' }")});
  EXPECT_NE(Violation(urls, {"paste { text: 'no.' }", "write_clipboard {}", Type("com")}), "");
}

TEST(PolicyTest, PlacesThatAreNotYetKnownAreJudgedLaterOrNeedApproval) {
  const std::string regions = "allowed_regions { width: 100 height: 100 }";
  const std::string by_text = "click { target { text: 'OK' } }";
  ExpectSorted(regions,
               {InBrowser(Click(1, 1)), InBrowser(Move(1, 1)), InBrowser("fill {}"),
                "click { target { ref: 'ref_1' } }", Drag("{ cell: 'A1' }", At(200, 0))},
               {by_text, Drag("{ cell: 'A1' }", At(1, 1)), InBrowser(Type("a"))});
  EXPECT_EQ(Violation(regions, {by_text, "button_down {}"}), "");
  EXPECT_NE(Violation(regions, {"click {}"}, {by_text, Move(200, 0)}), "");
  EXPECT_NE(Violation(regions, {"click {}"}, {Move(200, 0), InBrowser(Move(1, 1))}), "");

  const Verdict verdict = Judge({"approvals { name: 'pay' regions { width: 9 height: 9 } }"},
                                {Click(50, 50), InBrowser(Click(50, 50)), "click {}", by_text,
                                 "click {}", InBrowser(Move(1, 1))});
  EXPECT_THAT(verdict.approvals,
              ElementsAre(::testing::Key(1), ::testing::Key(3), ::testing::Key(4)));
}

TEST(PolicyTest, AnyTextGetsAVerdictAndLeavesABoundedContext) {
  const Texts pieces = {"http", "s:", "/", "\\", "@", ".", "..", "%",   "%f",    "%ff",
                        "a",    ":",  "?", "'",  "é", "[", " ",  "com", "data:", "about:b"};
  const auto policy = Parse<v1::Policy>("urls { allow: 'x' block: 'y' }");
  std::mt19937 random(6);
  Context context;
  for (int round = 0; round < 2000; ++round) {
    v1::Action action;
    std::string& text = *action.mutable_type_text()->mutable_text();
    for (int i = round % 500 == 0 ? 20'000 : 8; i > 0; --i)
      text += pieces[random() % pieces.size()];
    if (round % 500 == 0) std::erase(text, ' ');
    EXPECT_THAT(Check({policy}, {action}, context).violation, Not(HasSubstr("not valid")));
    Advance(context, action);
    ASSERT_LE(context.typed_word.size(), 2048);
  }
}

}  // namespace
}  // namespace steadyhand::policy
