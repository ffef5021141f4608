#pragma once

#include <string>

#include "steadyhand/v1/action.pb.h"

namespace steadyhand {

// What the action types, fills in, pastes or puts on the clipboard. Null if it has no such text.
inline std::string* EnteredText(v1::Action& action) {
  if (action.has_type_text()) return action.mutable_type_text()->mutable_text();
  if (action.has_write_clipboard()) return action.mutable_write_clipboard()->mutable_text();
  if (action.paste().has_text()) return action.mutable_paste()->mutable_text();
  if (action.browser().has_type_text())
    return action.mutable_browser()->mutable_type_text()->mutable_text();
  if (action.browser().has_fill()) return action.mutable_browser()->mutable_fill()->mutable_value();
  return nullptr;
}

}  // namespace steadyhand
