#include "services/executor/x11/keyboard.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {
namespace {

// How long an application may leave our keys unread before typing fails.
constexpr absl::Duration kBusyTimeout = absl::Seconds(10);
// The same, for the waits that a stop request does not end.
constexpr absl::Duration kBriefBusyTimeout = absl::Milliseconds(300);

// A batch is what still arrives after a stop, so it is sized to take the application this long.
constexpr absl::Duration kBatchTime = absl::Milliseconds(200);
constexpr size_t kSmallestBatch = 16;
constexpr size_t kFirstBatch = 32;
constexpr size_t kLargestBatch = 128;

size_t NextBatchSize(size_t size, absl::Duration took) {
  if (took > kBatchTime) return std::max(size / 2, kSmallestBatch);
  if (took < kBatchTime / 2) return std::min(size * 2, kLargestBatch);
  return size;
}

// Toolkits disagree about the older keysyms for other scripts, and xterm drops Latin-1 that
// comes in the Unicode form.
keys::Keysym PortableKeysym(char32_t character) {
  return character < 0x100 ? character : 0x01000000 | character;
}

absl::Status NoSpareKey(absl::string_view wanted) {
  return absl::FailedPreconditionError(
      absl::StrCat("the keyboard layout lacks ", wanted, " and has no unused key to put it on"));
}

}  // namespace

Keyboard::Keyboard(Connection& connection, Windows& windows, SpareKeys spares)
    : connection_(connection),
      windows_(windows),
      spares_(std::move(spares)),
      pacer_(connection, windows) {}

absl::Status Keyboard::Recover() {
  ASSIGN_OR_RETURN(const auto down,
                   connection_.Await(xcb_query_keymap_reply, xcb_query_keymap(connection_.xcb())));
  for (size_t key = 0; key < 8 * sizeof(down->keys); ++key) {
    if ((down->keys[key / 8] >> key % 8 & 1) != 0) connection_.FakeInput(XCB_KEY_RELEASE, key);
  }
  // XTest's first event makes the server announce a new keymap, and a window manager drops its
  // shortcuts while it reloads that. So the first is a release that no application gets.
  connection_.FakeInput(XCB_KEY_RELEASE, xcb_get_setup(connection_.xcb())->min_keycode);
  if (!spares_.lent().empty()) RETURN_IF_ERROR(LoadLayout());
  return Restore();
}

absl::Status Keyboard::LoadLayout() {
  if (layout_is_current_) return absl::OkStatus();
  ASSIGN_OR_RETURN(layout_, ReadLayout(connection_, spares_.lent()));
  spares_.Adopt(layout_);
  layout_is_current_ = true;
  return absl::OkStatus();
}

absl::Status Keyboard::Press(keys::Keysym keysym) {
  RETURN_IF_ERROR(QueuePress(keysym));
  return connection_.Sync();
}

absl::Status Keyboard::PressAndRelease(keys::Keysym keysym) {
  if (held_.contains(keysym)) return absl::OkStatus();
  RETURN_IF_ERROR(QueuePress(keysym));
  return Release(keysym);
}

absl::Status Keyboard::QueuePress(keys::Keysym keysym) {
  if (held_.contains(keysym)) return absl::OkStatus();
  RETURN_IF_ERROR(LoadLayout());
  const auto found = layout_.keystrokes.find(keysym);
  ASSIGN_OR_RETURN(Keystroke keystroke,
                   found != layout_.keystrokes.end() ? found->second : Borrow(keysym));
  for (const xcb_keycode_t key : keystroke) {
    if (holders_[key]++ == 0) connection_.FakeInput(XCB_KEY_PRESS, key);
  }
  held_[keysym] = std::move(keystroke);
  return absl::OkStatus();
}

absl::StatusOr<Keystroke> Keyboard::Borrow(keys::Keysym keysym) {
  std::optional<Keystroke> keystroke = spares_.LendAndPin(keysym);
  if (!keystroke) return NoSpareKey(keys::KeyName(keysym));
  RETURN_IF_ERROR(PublishLoans(kBriefBusyTimeout, {}));
  RETURN_IF_ERROR(pacer_.Expect(true));
  return *std::move(keystroke);
}

absl::Status Keyboard::Release(keys::Keysym keysym) {
  const auto held = held_.extract(keysym);
  if (held.empty()) return absl::OkStatus();
  const Keystroke& keystroke = held.mapped();
  for (auto key = keystroke.rbegin(); key != keystroke.rend(); ++key) {
    if (--holders_[*key] == 0) connection_.FakeInput(XCB_KEY_RELEASE, *key);
  }
  spares_.Unpin(keystroke.back());
  return connection_.Sync();
}

Typed Keyboard::Type(std::u32string_view text, const std::stop_token& stop) {
  Typed typed = {.status = LoadLayout()};
  if (!typed.status.ok()) return typed;
  if (layout_.held_modifiers != 0) {
    return {.status =
                absl::FailedPreconditionError("somebody else is holding a modifier key down")};
  }
  const uint8_t locks = layout_.locked_modifiers & (XCB_MOD_MASK_LOCK | XCB_MOD_MASK_SHIFT);
  if (locks != 0) LockModifiers(connection_, locks, 0);
  typed.status = TypeInBatches(text, typed.count, stop);
  if (locks != 0) LockModifiers(connection_, locks, locks);
  typed.status.Update(connection_.Sync());
  return typed;
}

absl::Status Keyboard::TypeInBatches(std::u32string_view text, size_t& sent,
                                     const std::stop_token& stop) {
  size_t batch_size = kFirstBatch;
  while (sent < text.size()) {
    const absl::Time start = SteadyNow();
    ASSIGN_OR_RETURN(const bool handled, pacer_.AwaitHandled(kBusyTimeout, stop));
    if (stop.stop_requested()) return absl::CancelledError("stopped on request");
    if (!handled) {
      return absl::DeadlineExceededError(absl::StrCat("the application has not read its input for ",
                                                      absl::FormatDuration(kBusyTimeout)));
    }
    if (sent > 0) batch_size = NextBatchSize(batch_size, SteadyNow() - start);

    const std::vector<Keystroke> batch = PlanBatch(text.substr(sent, batch_size));
    // The text may be a secret, so the character is not named.
    if (batch.empty()) return NoSpareKey("the next character");
    RETURN_IF_ERROR(PublishLoans(kBusyTimeout, stop));
    if (stop.stop_requested()) return absl::CancelledError("stopped on request");
    RETURN_IF_ERROR(pacer_.Expect(!spares_.lent().empty()));
    for (const Keystroke& keystroke : batch) Tap(keystroke);
    RETURN_IF_ERROR(connection_.Sync());
    sent += batch.size();
  }
  return absl::OkStatus();
}

std::vector<Keystroke> Keyboard::PlanBatch(std::u32string_view text) {
  std::vector<Keystroke> batch;
  for (const char32_t character : text) {
    const keys::Keysym keysym = keys::KeysymForCharacter(character).value_or(0);
    if (const auto found = layout_.keystrokes.find(keysym); found != layout_.keystrokes.end()) {
      batch.push_back(found->second);
      continue;
    }
    std::optional<Keystroke> lent =
        spares_.LendForText(character < ' ' ? keysym : PortableKeysym(character));
    if (!lent) break;
    batch.push_back(*std::move(lent));
  }
  return batch;
}

// Without the ping, Chromium can read the next key by the keymap before this one.
absl::Status Keyboard::PublishLoans(absl::Duration timeout, const std::stop_token& stop) {
  if (!spares_.Publish()) return absl::OkStatus();
  RETURN_IF_ERROR(windows_.AnnounceKeymap());
  return windows_.Ping(timeout, stop).status();
}

void Keyboard::Tap(const Keystroke& keystroke) {
  for (const xcb_keycode_t key : keystroke) connection_.FakeInput(XCB_KEY_PRESS, key);
  for (auto key = keystroke.rbegin(); key != keystroke.rend(); ++key)
    connection_.FakeInput(XCB_KEY_RELEASE, *key);
}

absl::Status Keyboard::Restore() {
  if (!spares_.lent().empty()) {
    ASSIGN_OR_RETURN(const bool handled, pacer_.AwaitHandled(kBriefBusyTimeout, {}));
    // A busy application has yet to look our keys up, so the loans last until a later action.
    if (!handled) {
      layout_is_current_ = false;
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(LoadLayout());
    spares_.Reclaim();
  }
  layout_is_current_ = false;
  pacer_.Reset();
  return connection_.Sync();
}

}  // namespace steadyhand::executor::x11
