#include "services/lib/policy/kinds.h"

#include <algorithm>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"
#include "services/lib/policy/chords.h"

namespace steadyhand::policy {
namespace {

constexpr size_t kMaxKindBytes = 200;

template <typename AnyAction>
std::string KindName(const AnyAction& action) {
  const auto* field = AnyAction::descriptor()->FindFieldByNumber(action.kind_case());
  return field == nullptr ? "empty" : std::string(field->name());
}

bool Meet(const Kinds& a, const Kinds& b) {
  return std::ranges::any_of(a, [&](const std::string& kind) { return b.contains(kind); });
}

}  // namespace

absl::StatusOr<std::string> ParseKind(const std::string& name) {
  std::vector<std::string> known;
  for (const auto* message : {v1::Action::descriptor(), v1::BrowserAction::descriptor()}) {
    const google::protobuf::OneofDescriptor& kinds = *message->oneof_decl(0);
    for (int i = 0; i < kinds.field_count(); ++i) {
      const std::string kind(kinds.field(i)->name());
      if (kind == name) return name;
      if (std::ranges::count(known, kind) == 0) known.push_back(kind);
    }
  }
  return absl::InvalidArgumentError(absl::StrCat("unknown kind of action ",
                                                 Quote(Abbreviate(name, kMaxKindBytes)),
                                                 ". Choose from ", absl::StrJoin(known, ", ")));
}

KindsOfAction::KindsOfAction(const v1::Action& action) : name(KindName(action)), names({name}) {
  if (action.has_browser()) {
    names.insert(KindName(action.browser()));
    absl::StrAppend(&name, " ", KindName(action.browser()));
  }
  if (action.browser().has_fill()) names.insert("type_text");
  // A paste would then put the text in.
  if (action.has_write_clipboard()) effects.insert("type_text");
  if (!action.has_paste()) return;
  if (action.paste().has_text()) {
    names.insert("type_text");
    effects.insert("write_clipboard");
  }
  // Otherwise pasting would be a way to press any keys.
  if (!HasUsualChord(action.paste())) {
    effects.merge(names);
    names = {"press_keys"};
    name = "paste with an unusual chord";
  }
}

bool KindsOfAction::IsAllowedBy(const Kinds& allowed) const { return Meet(names, allowed); }

bool KindsOfAction::IsPickedBy(const Kinds& picked) const {
  return Meet(names, picked) || Meet(effects, picked);
}

}  // namespace steadyhand::policy
