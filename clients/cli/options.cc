#include "clients/cli/options.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "clients/cli/terminal.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/duration.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/names.h"
#include "services/local/stack/folder.h"

namespace steadyhand::cli {
namespace {

constexpr char kCaVariable[] = "STEADYHAND_CA";

absl::StatusOr<Target> FindTarget(const std::string& dir, const char* variable,
                                  std::string local::Endpoints::* member) {
  if (!dir.empty()) {
    ASSIGN_OR_RETURN(const local::Endpoints endpoints, local::Folder(dir).FindEndpoints());
    if (!(endpoints.*member).empty())
      return Target{endpoints.*member, {.api_key = endpoints.api_key}};
    return absl::UnavailableError("the stack in " + dir + " only serves its history");
  }
  if (const std::string address = Variable(variable); !address.empty()) {
    const std::string key = Variable(local::kApiKeyVariable);
    RETURN_IF_ERROR(Annotate(rpc::CheckKeyText(key), local::kApiKeyVariable));
    const auto credentials = rpc::CallerCredentials(key, Variable(kCaVariable));
    if (!credentials.ok()) return Annotate(credentials.status(), kCaVariable);
    return Target{address, *credentials};
  }
  return absl::InvalidArgumentError(absl::StrCat(
      variable, " is not set. Set it to HOST:PORT, or pass --dir with the folder of a running ",
      "`steadyhand up`. To work without one, `run`, `sessions` and `history` take --local"));
}

}  // namespace

absl::StatusOr<Target> Location::FindPlanner() const {
  return FindTarget(dir, local::kPlannerVariable, &local::Endpoints::planner);
}

absl::StatusOr<Target> Location::FindRecorder() const {
  return FindTarget(dir, local::kRecorderVariable, &local::Endpoints::recorder);
}

absl::StatusOr<Labels> ParsePairs(absl::string_view flag, const std::vector<std::string>& pairs) {
  Labels labels;
  for (const std::string& pair : pairs) {
    const size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return absl::InvalidArgumentError(absl::StrCat(flag, " takes KEY=VALUE, not ", Quote(pair)));
    }
    if (!labels.emplace(pair.substr(0, equals), pair.substr(equals + 1)).second) {
      return absl::InvalidArgumentError(
          absl::StrCat(flag, " names ", Quote(pair.substr(0, equals)), " twice"));
    }
  }
  return labels;
}

absl::StatusOr<Labels> ParseLabels(const std::vector<std::string>& pairs) {
  return ParsePairs("--label", pairs);
}

std::string FormatLabels(const Labels& labels) {
  return OneLine(absl::StrJoin(labels, " ", absl::PairFormatter("=")), std::string::npos);
}

std::optional<absl::Duration> ParseSpan(absl::string_view text) {
  const std::optional<absl::Duration> span = DurationFromText(text);
  return span > absl::ZeroDuration() ? span : std::nullopt;
}

std::string FormatSpan(absl::Duration span) {
  absl::Duration rest;
  const int64_t days = absl::IDivDuration(span, absl::Hours(24), &rest);
  return rest == absl::ZeroDuration() ? absl::StrCat(days, "d") : absl::FormatDuration(span);
}

std::string SuggestCommand(absl::string_view verb, const Location& location,
                           const std::string& session) {
  return absl::StrCat("  ", InvokedAs(), " ", verb,
                      location.dir.empty() ? "" : " --dir " + ShellWord(location.dir), " ",
                      ShellWord(session));
}

std::string InputPath(const std::string& file) { return file == "-" ? "/dev/stdin" : file; }

absl::StatusOr<std::string> ParseSessionName(const std::string& text) {
  std::string name = absl::StrContains(text, '/') ? text : "sessions/" + text;
  RETURN_IF_ERROR(CheckSessionName(name));
  return name;
}

std::string RequestIdOr(const std::string& given) {
  return given.empty() ? "cli-" + RandomHex(12) : given;
}

ExitCode ExitCodeOf(const absl::Status& status) {
  if (ReasonOf(status) == kUnanswered) return ExitCode::kInDoubt;
  switch (status.code()) {
    case absl::StatusCode::kOk:
      return ExitCode::kSucceeded;
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kNotFound:
    case absl::StatusCode::kOutOfRange:
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kUnauthenticated:
      return ExitCode::kBadInput;
    case absl::StatusCode::kResourceExhausted:
      // A full queue passes. A request that is too large does not.
      return RetryDelayOf(status) ? ExitCode::kUnreachable : ExitCode::kBadInput;
    case absl::StatusCode::kDeadlineExceeded:
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kUnimplemented:
      return ExitCode::kUnreachable;
    default:
      return ExitCode::kFailed;
  }
}

}  // namespace steadyhand::cli
