#include "services/lib/keys/keys.h"

#include <random>

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#include "services/lib/base/text.h"
#include "tests/support/checks.h"

namespace steadyhand::keys {
namespace {

using ::testing::ElementsAre;
using testing::IsError;
using testing::Must;

const std::vector<std::pair<Keysym, std::vector<std::string>>> kSpellings = {
    {XKB_KEY_Page_Down, {"pagedown", "Page_Down", "PageDown", "page down", "Next", "pgdn"}},
    {XKB_KEY_Down, {"arrowdown", "ArrowDown", "Down"}},
    {XKB_KEY_Return, {"enter", "Return"}},
    {XKB_KEY_Escape, {"esc", "Escape"}},
    {XKB_KEY_Super_L, {"cmd", "win", "super", "meta", "Super_L"}},
    {XKB_KEY_Control_L, {"ctrl", "Control", "Control_L"}},
    {XKB_KEY_Delete, {"del", "Delete"}},
    {XKB_KEY_F11, {"F11"}},
    {XKB_KEY_KP_0, {"KP_0"}},
    {XKB_KEY_plus, {"+", "plus"}},
    {XKB_KEY_minus, {"-", "minus"}},
    {XKB_KEY_underscore, {"_", "underscore"}},
    {XKB_KEY_a, {"a", "A"}},
    {XKB_KEY_eacute, {"é", "É", "eacute", "U00E9"}},
    {XKB_KEY_Cyrillic_zhe, {"ж", "Ж", "Cyrillic_zhe", "U0436"}},
    {0x0101F642, {"🙂", "U1F642"}},
};

TEST(KeysTest, EverySpellingOfAKeyInAnyCaseIsTheSameKey) {
  std::mt19937 random(1);
  for (const auto& [key, names] : kSpellings) {
    for (std::string name : names) {
      for (int i = 0; i < 20; ++i) {
        EXPECT_EQ(Must(ParseKey(name)), key) << name;
        for (char& c : name)
          c = random() % 2 == 0 ? absl::ascii_toupper(c) : absl::ascii_tolower(c);
      }
    }
    EXPECT_EQ(Must(ParseKey(KeyName(key))), key);
  }
}

TEST(KeysTest, EachCharactersKeyIsFoundAgainByItsName) {
  EXPECT_EQ(Must(ParseKey("\u212A")), XKB_KEY_k) << "the Kelvin sign";
  EXPECT_NE(Must(ParseKey("kana_A")), Must(ParseKey("kana_a")));
  // No character above these has a case or a name of its own.
  for (char32_t character = ' '; character < 0x20000; ++character) {
    const std::optional<Keysym> typed = KeysymForCharacter(character);
    if (!typed) continue;
    const Keysym key = Must(ParseKey(KeyName(*typed)));
    ASSERT_EQ(Must(ParseKey(KeyName(key))), key) << KeyName(*typed);
  }
}

TEST(KeysTest, AnUnknownKeyGetsAnErrorThatNamesItAndSomeKnownOnes) {
  EXPECT_THAT(ParseKey("nosuchkey"), IsError(absl::StatusCode::kInvalidArgument, "\"nosuchkey\""));
  for (const std::string& name :
       {std::string(), std::string("0x41"), std::string("\x1b"), std::string("\xff"),
        std::string("Tab\0x", 5), std::string("VoidSymbol"), std::string("ab"),
        std::string(100'000, 'a')}) {
    EXPECT_THAT(ParseKey(name), IsError(absl::StatusCode::kInvalidArgument, "Page_Down"));
  }
}

TEST(KeysTest, SplitsChordsWhoseKeyIsAPlus) {
  EXPECT_THAT(Must(SplitChord("ctrl+shift+T")), ElementsAre("ctrl", "shift", "T"));
  EXPECT_THAT(Must(SplitChord("ctrl + s")), ElementsAre("ctrl", "s"));
  EXPECT_THAT(Must(SplitChord("ctrl++")), ElementsAre("ctrl", "+"));
  EXPECT_THAT(Must(SplitChord("+")), ElementsAre("+"));
  EXPECT_THAT(Must(SplitChord(" ")), ElementsAre(" "));
  for (const char* chord : {"", "ctrl+", "ctrl+++"}) {
    EXPECT_THAT(SplitChord(chord), IsError(absl::StatusCode::kInvalidArgument, "missing")) << chord;
  }
  EXPECT_THAT(SplitChord("ctrl+nope"), IsError(absl::StatusCode::kInvalidArgument, "\"nope\""));
}

TEST(KeysTest, AnyNamesJoinedByPlusSplitBackIntoThemselves) {
  std::mt19937 random(2);
  for (int i = 0; i < 2000; ++i) {
    std::vector<std::string> names(1 + random() % 5);
    for (std::string& name : names) {
      const auto& choices = kSpellings[random() % kSpellings.size()].second;
      name = choices[random() % choices.size()];
    }
    ASSERT_EQ(Must(SplitChord(absl::StrJoin(names, "+"))), names);
  }
}

TEST(KeysTest, RandomBytesGiveKeysOrAnErrorInValidText) {
  std::mt19937 random(3);
  const std::string alphabet("aU0x+ _-F1\n\0\xc3\xa9\xff", 15);
  for (int i = 0; i < 20'000; ++i) {
    std::string text(random() % 8, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    const auto names = SplitChord(text);
    ASSERT_EQ(ToValidUtf8(names.status().message()), names.status().message());
    for (const std::string& name : names.value_or(std::vector<std::string>())) {
      const Keysym key = Must(ParseKey(name));
      ASSERT_EQ(Must(ParseKey(KeyName(key))), key) << Quote(name);
    }
  }
}

TEST(KeysTest, TheKeypadsSignsWriteCharactersAsItsDigitsDo) {
  for (const char* name : {"a", "space", "ц", "✓", "KP_7", "KP_Decimal", "KP_Subtract"}) {
    EXPECT_TRUE(IsCharacter(Must(ParseKey(name)))) << name;
  }
  for (const char* name : {"Return", "KP_Enter", "Tab", "Delete", "Left", "F5", "ctrl"}) {
    EXPECT_FALSE(IsCharacter(Must(ParseKey(name)))) << name;
  }
}

TEST(KeysTest, OnlyLineFeedAndTabAreTypeableControlCharacters) {
  EXPECT_EQ(KeysymForCharacter('\n'), XKB_KEY_Return);
  EXPECT_EQ(KeysymForCharacter('\t'), XKB_KEY_Tab);
  for (const char32_t character : {0x00, 0x08, 0x1B, 0x7F, 0x85, 0xFFFF}) {
    EXPECT_EQ(KeysymForCharacter(character), std::nullopt);
  }
}

}  // namespace
}  // namespace steadyhand::keys
