#include "services/executor/browser/page/keyboard.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/executor/browser/page/document.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/time.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxTypedCharacters = 100'000;
constexpr int kMaxRepeats = 100;
constexpr absl::Duration kLongestHold = absl::Seconds(300);
constexpr char kKeyEvent[] = "Input.dispatchKeyEvent";

Json KeyEventOf(const DomKey& key, bool down, int modifiers) {
  if (key.needs_shift) modifiers |= kShiftBit;
  const std::string& character = (modifiers & kShiftBit) != 0 ? key.shifted_text : key.text;
  const bool types = down && !character.empty() && (modifiers & ~kShiftBit) == 0;
  Json event = {{"type", types  ? "keyDown"
                         : down ? "rawKeyDown"
                                : "keyUp"},
                {"modifiers", modifiers},
                {"key", key.key == key.text ? character : key.key},
                {"code", key.code},
                {"windowsVirtualKeyCode", key.key_code}};
  if (types) event["text"] = character;
  if (key.modifier != 0) event["location"] = key.code.ends_with("Left") ? 1 : 2;
  if (key.code.starts_with("Numpad")) event["isKeypad"] = true;
  return event;
}

absl::Status Tap(Page& page, const std::vector<DomKey>& chord, absl::Duration hold = {}) {
  return WithKeysDown(page, chord, [&](int) {
    return hold > absl::ZeroDuration() && !page.tab().dialog ? page.Pause(hold) : absl::OkStatus();
  });
}

struct Keystroke {
  DomKey key;
  // Set if it is part of a secret that may not go everywhere.
  const v1::Secret* tied = nullptr;
};

absl::Status AddKeystrokes(absl::string_view text, const v1::Secret* tied,
                           std::vector<Keystroke>& strokes) {
  const std::string lines = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  for (absl::string_view rest = lines; !rest.empty();) {
    if (strokes.size() == kMaxTypedCharacters) {
      return absl::InvalidArgumentError(
          absl::StrCat("At most ", kMaxTypedCharacters, " characters can be typed at a time."));
    }
    ASSIGN_OR_RETURN(DomKey key, KeyForCharacter(ConsumeCodePoint(rest).value_or(0)));
    strokes.push_back({std::move(key), tied});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Keystroke>> KeystrokesOf(const std::string& text,
                                                    const secrets::Secrets& declared) {
  ASSIGN_OR_RETURN(const auto stretches, secrets::SplitAtPlaceholders(text, declared));
  std::vector<Keystroke> strokes;
  for (const auto& [secret, plain] : stretches) {
    if (secret != nullptr) {
      const bool tied =
          !(secret->origin() + secret->window_title() + secret->window_class()).empty();
      ASSIGN_OR_RETURN(const std::string value, secrets::TypedValue(*secret));
      RETURN_IF_ERROR(AddKeystrokes(value, tied ? secret : nullptr, strokes));
    }
    RETURN_IF_ERROR(AddKeystrokes(plain, nullptr, strokes));
  }
  return strokes;
}

absl::Status TypeOne(Page& page, const Keystroke& stroke) {
  // For each character, because a page can move the focus at any time.
  if (stroke.tied != nullptr) {
    ASSIGN_OR_RETURN(const DocumentPtr focused, Document::Focused(page));
    RETURN_IF_ERROR(CheckDestination(page, *stroke.tied, focused->origin()));
  }
  return Tap(page, {stroke.key});
}

}  // namespace

absl::Status WithKeysDown(Page& page, const std::vector<DomKey>& keys,
                          absl::FunctionRef<absl::Status(int modifiers)> meanwhile) {
  RETURN_IF_ERROR(page.Obstacle());
  absl::Status status;
  int modifiers = 0;
  size_t down = 0;
  for (; down < keys.size() && status.ok(); ++down) {
    modifiers |= keys[down].modifier;
    status = page.Send(kKeyEvent, KeyEventOf(keys[down], /*down=*/true, modifiers));
  }
  if (status.ok()) status = meanwhile(modifiers);
  // Nothing waits for these, so they go out even after a stop request.
  while (down-- > 0 && page.touched()) {
    modifiers &= ~keys[down].modifier;
    page.tabs().connection().Post(page.tab().session, kKeyEvent,
                                  KeyEventOf(keys[down], /*down=*/false, modifiers));
  }
  return status;
}

absl::Status PressKeys(Page& page, const v1::PressKeys& press) {
  ASSIGN_OR_RETURN(const std::vector<DomKey> chord, ParseDomKeys(press.keys()));
  const absl::Duration hold = FromProto(press.hold());
  if (chord.empty()) return absl::InvalidArgumentError("No key is named.");
  if (press.repeat() < 0 || press.repeat() > kMaxRepeats) {
    return absl::InvalidArgumentError(absl::StrCat("`repeat` must be 1 to ", kMaxRepeats, "."));
  }
  const int times = std::max(press.repeat(), 1);
  if (hold < absl::ZeroDuration() || hold * times > kLongestHold) {
    return absl::InvalidArgumentError("Keys can be held for 0 to 300 s in all.");
  }
  for (int i = 0; i < times; ++i) RETURN_IF_ERROR(Tap(page, chord, hold));
  return absl::OkStatus();
}

absl::Status TypeText(Page& page, const v1::TypeText& typing) {
  if (typing.masked_characters() != 0) {
    return absl::InvalidArgumentError("This text was masked in the record, and cannot be typed.");
  }
  ASSIGN_OR_RETURN(const std::vector<Keystroke> strokes,
                   KeystrokesOf(typing.text(), page.settings().secrets));
  for (size_t done = 0; done < strokes.size(); ++done) {
    absl::Status typed = TypeOne(page, strokes[done]);
    if (typed.ok()) continue;
    if (done == 0) return typed;
    return {typed.code(), absl::StrCat("Typing ended after ", done, " of ", strokes.size(),
                                       " characters. ", typed.message())};
  }
  return absl::OkStatus();
}

absl::Status CheckDestination(Page& page, const v1::Secret& secret, const std::string& origin) {
  const Settings& settings = page.settings();
  const std::string placeholder = secrets::Placeholder(secret.name());
  const std::string own = OriginOf(secret.origin());
  if (!secret.origin().empty() && (own.empty() || own != origin)) {
    return absl::FailedPreconditionError(
        absl::StrCat(placeholder, " is only for pages of ", secret.origin(),
                     ", and this field belongs to ", settings.Quoted(origin), "."));
  }
  if (!secret.window_title().empty()) page.tabs().Refresh(page.stop());
  // These are the names of the browser's window.
  const std::string title = page.tab().title + " - Chromium";
  if (secrets::AllowsWindow(secret, title, "Chromium")) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrCat(placeholder, " may not be typed into the window ", settings.Quoted(title),
                   " of class \"Chromium\"."));
}

}  // namespace steadyhand::executor::browser
