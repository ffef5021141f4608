#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "steadyhand/v1/action.pb.h"
#include "steadyhand/v1/session.pb.h"

// Where a routine's values can stand.
namespace steadyhand::planner {

using Values = google::protobuf::Map<std::string, std::string>;

// "{{NAME}}".
std::string Slot(const std::string& name);

// INVALID_ARGUMENT, naming `field`, for a bad name, or a value that is not one plain line.
absl::Status CheckNamesAndValues(absl::string_view field, const Values& values);

// What the action types, pastes or puts on the clipboard. Null if it has no such text.
std::string* EnteredText(v1::Action& action);

// How a text of a spec is read: by a model or a person, compared as it is, and so on.
enum class Syntax { kWords, kExact, kArgument, kShell, kPattern, kUrl };

using TextVisitor = absl::FunctionRef<void(std::string& text, Syntax, absl::string_view field)>;
void ForEachText(v1::SessionSpec& spec, TextVisitor visit);

// Puts the values into their slots, so that each stays one text in that syntax.
std::string Filled(absl::string_view text, const Values& values, Syntax syntax = Syntax::kWords);

}  // namespace steadyhand::planner
