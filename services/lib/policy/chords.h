#pragma once

#include <set>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "services/lib/keys/keys.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::policy {

using KeySet = std::set<keys::Keysym>;

// A rule's keys, such as "ctrl+w", each under the one name that all its twins share.
absl::StatusOr<KeySet> ParseChord(absl::string_view text);

// The keys among `names`. An unknown name is left out: its action will be refused as invalid.
KeySet KnownKeys(const google::protobuf::RepeatedPtrField<std::string>& names);

// Keys that are down together, with all that an application could take them for.
class Press {
 public:
  explicit Press(const KeySet& down);

  bool Includes(const KeySet& chord) const;
  // Whether a key would alter what later keys do, as sticky keys and mouse keys do.
  bool alters_keyboard() const { return alters_keyboard_; }

 private:
  KeySet meanings_;
  bool has_foreign_character_ = false;
  bool alters_keyboard_ = false;
};

// What is down, `held` included, each time that the action presses keys.
std::vector<Press> PressesOf(const v1::Action& action, const KeySet& held);

// Whether it pastes with a chord that applications paste with, such as Ctrl+Shift+V.
bool HasUsualChord(const v1::Paste& paste);

// The character that `key` types, as UTF-8. Empty if it types none.
std::string CharacterOf(keys::Keysym key, bool shifted);

}  // namespace steadyhand::policy
