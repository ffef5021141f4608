// The executor's own check of the policy, judged by what an application receives.

#include <map>
#include <random>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/text_format.h>

#include "tests/integration/executor/executor_fixture.h"

namespace steadyhand::testing {
namespace {

class ExecutorPolicyTest : public ExecutorFixture {
 protected:
  void SetUp() override {
    Start({"--screen", "640x480"});
    BeginSession();
  }

  // Returns whether the policy refused the batch.
  bool IsRefused(const std::string& policy, const std::vector<std::string>& actions) {
    wire::PerformRequest request = batches_->Next(actions);
    request.mutable_settle()->mutable_timeout()->set_seconds(0);
    if (!google::protobuf::TextFormat::ParseFromString(policy, request.add_policies()))
      throw std::runtime_error("not a policy: " + policy);
    const wire::BatchReport report = Must(executor_->Perform(request));
    if (report.results(0).refusal() != v1::REFUSAL_ACTION_POLICY_VIOLATION) return false;
    std::vector<v1::Outcome> expected(actions.size(), kSkipped);
    expected[0] = v1::OUTCOME_REFUSED;
    EXPECT_EQ(Outcomes(report), expected);
    return true;
  }

  // How often the application has had Ctrl+W, Super+W or Alt+Delete down, in any order.
  int BlockedChordsReceived() const {
    const std::map<std::string, std::string> key_of = {
        {"control_l", "ctrl"},   {"control_r", "ctrl"},
        {"alt_l", "alt"},        {"alt_r", "alt"},
        {"meta_l", "alt"},       {"meta_r", "alt"},
        {"super_l", "super"},    {"super_r", "super"},
        {"hyper_l", "super"},    {"w", "w"},
        {"kp_delete", "delete"}, {"kp_decimal", "delete"},
        {"delete", "delete"}};
    int received = 0;
    std::set<std::string> down;
    for (const std::string& line : Logged("key-")) {
      const std::vector<std::string> words = absl::StrSplit(absl::AsciiStrToLower(line), ' ');
      if (!key_of.contains(words[1])) continue;
      if (words[0] == "key-up") {
        down.erase(key_of.at(words[1]));
        continue;
      }
      down.insert(key_of.at(words[1]));
      std::set<std::string> all = absl::StrSplit(words[2], '+');
      all.insert(down.begin(), down.end());
      if ((all.contains("w") && (all.contains("ctrl") || all.contains("super"))) ||
          (all.contains("alt") && all.contains("delete"))) {
        ++received;
      }
    }
    return received;
  }
};

// Makes keyboard actions from many spellings of few keys.
class KeyMasher {
 public:
  std::string NextAction() {
    switch (random_() % 8) {
      case 0:
      case 1:
        return "key_down { keys: " + Quote(Pick(names_)) + " }";
      case 2:
        return ReleaseOf(Pick(names_));
      case 3:
        return Type(Pick({"w", "aW", "a\n"}));
      case 4:
        return "scroll { down: 1 " + TwoKeys("modifiers") + "}";
      default:
        return "press_keys { " + TwoKeys("keys") + "}";
    }
  }

  // For all the keys that may be held.
  std::vector<std::string> Releases() const {
    std::vector<std::string> actions;
    for (const std::string& name : names_) {
      if (used_.contains(name)) actions.push_back(ReleaseOf(name));
    }
    return actions;
  }
  void Forget() { used_.clear(); }

 private:
  static std::string ReleaseOf(const std::string& name) {
    return "key_up { keys: " + Quote(name) + " }";
  }

  std::string Pick(const std::vector<std::string>& choices) {
    return *used_.insert(choices[random_() % choices.size()]).first;
  }

  std::string TwoKeys(const std::string& field) {
    const std::string first = Pick(names_);
    return absl::StrCat(field, ": [", Quote(first), ", ", Quote(Pick(names_)), "] ");
  }

  const std::vector<std::string> names_ = {
      "ctrl",    "Control_R", "CTL", "option", "Alt_R", "Meta_L",    "cmd",        "Super_R",
      "Hyper_L", "shift",     "w",   "W",      "U0057", "KP_Delete", "KP_Decimal", "del"};
  std::set<std::string> used_;
  std::mt19937 random_{7};
};

TEST_F(ExecutorPolicyTest, NoSpellingOrSplittingOfABlockedChordArrivesNorAnyPartOfItsBatch) {
  const std::string policy = "block_closing_windows: true blocked_keys: 'alt+delete'";
  KeyMasher masher;
  std::set<std::string> marks_of_allowed;
  int refused = 0;
  for (int round = 0; round < 150; ++round) {
    // Each batch begins by moving the pointer to a place of its own.
    std::vector<std::string> batch = {
        absl::StrCat("move { target { point { x: ", 100 + round, " y: 300 } } }")};
    for (int i = 0; i <= round % 2; ++i) batch.push_back(masher.NextAction());
    if (IsRefused(policy, batch)) {
      ++refused;
    } else {
      marks_of_allowed.insert(absl::StrCat("motion ", 100 + round, " 300"));
    }
    if (round % 6 == 5) {
      ASSERT_FALSE(IsRefused(policy, masher.Releases()));
      masher.Forget();
    }
  }
  Flush();
  EXPECT_EQ(BlockedChordsReceived(), 0);
  const std::vector<std::string> marks = Logged("motion");
  EXPECT_EQ(std::set(marks.begin(), marks.end()), marks_of_allowed);
  EXPECT_GT(refused, 30);
  EXPECT_GT(marks_of_allowed.size(), 30);

  // Without the policy, the same means do get through.
  ASSERT_FALSE(IsRefused("", {"key_down { keys: 'KP_Decimal' }", "press_keys { keys: 'Meta_L' }",
                              "key_up { keys: 'KP_Decimal' }"}));
  EXPECT_TRUE(Eventually([&] { return BlockedChordsReceived() > 0; }));
}

TEST_F(ExecutorPolicyTest, ItGoesByWhatIsReallyHeldAndWhereThePointerReallyIs) {
  const std::string policy =
      "block_closing_windows: true allowed_regions { x: 290 y: 190 width: 20 height: 20 }";
  EXPECT_TRUE(IsRefused(policy, {Shell("touch " + (shared_.path() / "ran").string()), "click {}"}));
  EXPECT_FALSE(std::filesystem::exists(shared_.path() / "ran"));
  Do({"move { target { point { x: 300 y: 200 } } }", "key_down { keys: 'Control_R' }"});
  EXPECT_FALSE(IsRefused(policy, {"click {}"}));
  EXPECT_TRUE(IsRefused(policy, {"press_keys { keys: 'w' }"}));
  Flush();
  EXPECT_THAT(Logged("button-down"), ElementsAre("button-down 1 300 200 ctrl"));
  EXPECT_EQ(BlockedChordsReceived(), 0);
}

}  // namespace
}  // namespace steadyhand::testing
