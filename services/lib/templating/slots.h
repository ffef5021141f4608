#pragma once

#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include "steadyhand/v1/action.pb.h"
#include "steadyhand/v1/session.pb.h"

// Where in a spec the values of a routine, or of a batch's row, can stand.
namespace steadyhand::templating {

using Values = google::protobuf::Map<std::string, std::string>;

// "{{NAME}}".
std::string Slot(const std::string& name);

// INVALID_ARGUMENT, naming `field`, for a bad name, or a value that is not one plain line.
absl::Status CheckNamesAndValues(absl::string_view field, const Values& values);

// How a text of a spec is read: by a model or a person, compared as it is, and so on. A script is
// an application's name, or what it is told to run.
enum class Syntax { kWords, kExact, kArgument, kScript, kSelector, kShell, kPattern, kUrl };

using TextVisitor = absl::FunctionRef<void(std::string& text, Syntax, absl::string_view field)>;
void ForEachText(v1::SessionSpec& spec, TextVisitor visit);

// Puts the values into their slots, quoted for that syntax. See also safety.h.
std::string Filled(absl::string_view text, const Values& values, Syntax syntax = Syntax::kWords);

}  // namespace steadyhand::templating
