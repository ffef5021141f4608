#include "services/lib/policy/typing.h"

#include <algorithm>

#include <xkbcommon/xkbcommon-keysyms.h>

#include "services/lib/base/utf8.h"
#include "services/lib/policy/browser_input.h"
#include "services/lib/policy/chords.h"

namespace steadyhand::policy {
namespace {

// Longer words lose their middle: a URL's host is at the start, and what comes next joins the end.
constexpr size_t kKeptBytesAtEachEnd = 1024;
constexpr int kMostRepeats = 100;

const google::protobuf::RepeatedPtrField<std::string>& NamesPressed(const v1::Action& action) {
  if (action.has_paste()) return action.paste().keys();
  return action.has_key_down() ? action.key_down().keys() : action.press_keys().keys();
}

bool IsShift(keys::Keysym key) { return key == XKB_KEY_Shift_L || key == XKB_KEY_Shift_R; }

void EraseLastCharacter(std::string& text) {
  while (!text.empty() && ContinuesCharacter(text.back())) text.pop_back();
  if (!text.empty()) text.pop_back();
}

// Any key that is not a character, BackSpace or a modifier may move the caret, and ends the word.
void PressInto(std::string& text, const v1::Action& action, KeySet down) {
  for (const std::string& name : NamesPressed(action)) {
    const keys::Keysym key = keys::ParseKey(name).value_or(XKB_KEY_VoidSymbol);
    const bool is_shortcut = std::ranges::any_of(
        down, [](keys::Keysym held) { return keys::IsModifier(held) && !IsShift(held); });
    if (keys::IsModifier(key)) {
      down.insert(key);
    } else if (key == XKB_KEY_BackSpace && !is_shortcut) {
      EraseLastCharacter(text);
    } else {
      const std::string character = CharacterOf(key, std::ranges::any_of(down, IsShift));
      text += is_shortcut || character.empty() ? " " : character;
    }
  }
}

template <typename AnyAction>
bool EndsWord(const AnyAction& action) {
  return action.has_click() || action.has_drag() || action.has_button_down();
}

}  // namespace

std::string TextAfter(const v1::Action& action, const Context& context) {
  if (action.browser().has_fill()) return action.browser().fill().value();
  if (action.has_browser())
    return TextAfter(AsDesktopInput(action.browser()), {.typed_word = context.typed_word});
  if (action.has_type_text()) return context.typed_word + action.type_text().text();
  if (action.has_paste() && HasUsualChord(action.paste()))
    return context.typed_word + (action.paste().has_text() ? action.paste().text() : " ");
  if (NamesPressed(action).empty()) return "";
  std::string text = context.typed_word;
  for (int i = std::clamp(action.press_keys().repeat(), 1, kMostRepeats); i > 0; --i)
    PressInto(text, action, context.held_keys);
  return text + action.paste().text();
}

std::string WordAfter(const v1::Action& action, const Context& context) {
  if (EndsWord(action) || EndsWord(action.browser()) || action.has_launch() ||
      action.browser().has_navigate()) {
    return "";
  }
  std::string word = TextAfter(action, context);
  const bool may_have_erased = !NamesPressed(action).empty() || action.browser().has_press_keys();
  if (word.empty() && !may_have_erased) return context.typed_word;
  word.erase(0, word.find_last_of(" \t\r\n") + 1);
  if (word.size() > 2 * kKeptBytesAtEachEnd)
    word.erase(kKeptBytesAtEachEnd, word.size() - 2 * kKeptBytesAtEachEnd);
  return word;
}

}  // namespace steadyhand::policy
