#include "services/executor/computer/settle_rules.h"

#include <algorithm>

#include <xkbcommon/xkbcommon-keysyms.h>

#include "services/lib/session/time.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kLongestSetting = absl::Seconds(60);
constexpr absl::Duration kTimePerCharacter = absl::Microseconds(2500);
// Typing keeps pace with the application, so few characters can be outstanding.
constexpr size_t kMostOutstandingCharacters = 64;

// For input that an application merely echoes.
constexpr SettleRule kEcho = {.first_change = absl::Milliseconds(150),
                              .ended_by = FirstChange::kAny,
                              .quiet = absl::Milliseconds(50),
                              .quiet_after_large_change = absl::Milliseconds(50),
                              .timeout = absl::Seconds(2)};
// For input that may set something off. Its first changes are often decoys.
constexpr SettleRule kCommand = {.first_change = absl::Milliseconds(400),
                                 .ended_by = FirstChange::kEffect,
                                 .quiet = absl::Milliseconds(160),
                                 .quiet_after_large_change = absl::Milliseconds(50),
                                 .timeout = absl::Seconds(2)};
// A new window is shown before its content.
constexpr SettleRule kNewWindow = {.first_change = absl::Milliseconds(400),
                                   .ended_by = FirstChange::kAny,
                                   .quiet = absl::Milliseconds(300),
                                   .quiet_after_large_change = absl::Milliseconds(300),
                                   .timeout = absl::Seconds(5),
                                   .confirms_quiet = true};

bool OnlyEdits(keys::Keysym key) {
  const bool moves_caret = key >= XKB_KEY_Home && key <= XKB_KEY_End;
  // The space bar also presses buttons.
  return (keys::IsCharacter(key) && key != XKB_KEY_space) || moves_caret || key == XKB_KEY_Tab ||
         key == XKB_KEY_BackSpace || key == XKB_KEY_Delete || key == XKB_KEY_Shift_L ||
         key == XKB_KEY_Shift_R;
}

SettleRule RuleForKeys(const gesture::Keys& pressed) {
  return std::ranges::all_of(pressed, OnlyEdits) || std::ranges::all_of(pressed, keys::IsModifier)
             ? kEcho
             : kCommand;
}

struct DefaultRule {
  SettleRule operator()(const gesture::Click& /*click*/) const { return kCommand; }
  SettleRule operator()(const gesture::Move& /*move*/) const { return kEcho; }
  SettleRule operator()(const gesture::Drag& /*drag*/) const { return kCommand; }
  SettleRule operator()(const gesture::Scroll& /*scroll*/) const { return kEcho; }
  SettleRule operator()(const gesture::Wait& /*wait*/) const { return kEcho; }
  SettleRule operator()(const gesture::Chord& chord) const { return RuleForKeys(chord.keys); }
  SettleRule operator()(const gesture::SetKeys& set) const { return RuleForKeys(set.keys); }
  SettleRule operator()(const gesture::SetButton& set) const {
    return set.stroke == Stroke::kDown ? kEcho : kCommand;
  }
  SettleRule operator()(const gesture::Text& text) const {
    SettleRule rule = kEcho;
    if (text.characters.find(U'\n') != std::u32string::npos) {
      rule = kCommand;
      rule.ended_by = FirstChange::kNone;
    }
    const absl::Duration allowance =
        kTimePerCharacter * std::min(text.characters.size(), kMostOutstandingCharacters);
    rule.first_change += allowance;
    rule.quiet += allowance;
    return rule;
  }
};

absl::Duration Bounded(const google::protobuf::Duration& setting) {
  return std::clamp(FromProto(setting), absl::ZeroDuration(), kLongestSetting);
}

SettleRule Override(SettleRule rule, const v1::SettleSettings& settings) {
  if (settings.has_first_change()) rule.first_change = Bounded(settings.first_change());
  if (settings.has_quiet()) rule.quiet = rule.quiet_after_large_change = Bounded(settings.quiet());
  // The default timeout must not cut a longer setting short.
  rule.timeout = settings.has_timeout()
                     ? Bounded(settings.timeout())
                     : std::max(rule.timeout, rule.first_change + 2 * rule.quiet);
  return rule;
}

}  // namespace

SettleRule RuleAfter(const gesture::Gesture& gesture, const v1::SettleSettings& settings) {
  SettleRule rule = Override(std::visit(DefaultRule(), gesture), settings);
  if (std::holds_alternative<gesture::Wait>(gesture)) rule.first_change = absl::ZeroDuration();
  return rule;
}

SettleRule RuleAfterLaunch(const v1::SettleSettings& settings) {
  return Override(kNewWindow, settings);
}

}  // namespace steadyhand::executor
