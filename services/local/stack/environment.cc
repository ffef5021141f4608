#include "services/local/stack/environment.h"

#include <algorithm>
#include <array>

#include <absl/strings/match.h>

#include "services/lib/base/model_variables.h"

namespace steadyhand::local {
namespace {

using Variable = process::Environment::value_type;

bool IsForModel(const Variable& variable) { return IsModelVariable(variable.first); }

bool DescribesMachine(const Variable& variable) {
  constexpr std::array kNames = {"HOME",   "LANG", "LANGUAGE", "LD_LIBRARY_PATH", "LOGNAME", "PATH",
                                 "TMPDIR", "TZ",   "USER"};
  const std::string& name = variable.first;
  return std::ranges::find(kNames, name) != kNames.end() || absl::StartsWith(name, "LC_") ||
         absl::EndsWithIgnoreCase(name, "_proxy") || absl::EndsWith(name, "SAN_OPTIONS");
}

process::Environment Merge(process::Environment inherited, process::Environment extra) {
  extra.merge(inherited);
  extra.erase(kDatabaseUrlVariable);
  return extra;
}

}  // namespace

process::Environment PlannerEnvironment(process::Environment inherited,
                                        const process::Environment& extra) {
  if (std::ranges::any_of(extra, IsForModel)) std::erase_if(inherited, IsForModel);
  return Merge(std::move(inherited), extra);
}

process::Environment KeylessEnvironment(process::Environment inherited,
                                        const process::Environment& extra) {
  std::erase_if(inherited, [](const Variable& variable) { return !DescribesMachine(variable); });
  process::Environment environment = Merge(std::move(inherited), extra);
  std::erase_if(environment, IsForModel);
  return environment;
}

}  // namespace steadyhand::local
