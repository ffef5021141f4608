#pragma once

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/session/actions.h"

namespace steadyhand {

// A REFUSED result that gives the cause, with or without its full stop, and says that no input was
// sent.
inline v1::ActionResult NothingSent(absl::string_view why) {
  return MakeResult(v1::OUTCOME_REFUSED,
                    absl::StrCat(absl::StripSuffix(why, "."), ". No input was sent."));
}

}  // namespace steadyhand
