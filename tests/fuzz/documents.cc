// YAML or JSON. The first byte says whether it is a session's spec or a planner's configuration.

#include <absl/strings/str_replace.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>
#include <re2/re2.h>

#include "services/lib/config/proto_file.h"
#include "services/planner/settings/spec.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/sessions.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void RequireMeaning(const std::string& text, const google::protobuf::Message& meaning,
                    absl::string_view promise) {
  const std::unique_ptr<google::protobuf::Message> again(meaning.New());
  RequireOk(config::ParseProto(text, "file", *again));
  Require(google::protobuf::util::MessageDifferencer::Equals(meaning, *again), promise, text);
}

bool ReadDocument(absl::string_view text, google::protobuf::Message& message) {
  if (const absl::Status status = config::ParseProto(text, "file", message); !Accepted(status)) {
    static const RE2 kPlace(R"(^file:[1-9]\d*: )");
    Require(RE2::PartialMatch(std::string(status.message()), kPlace), "an error names its line",
            status.message());
    Require(message.ByteSizeLong() == 0, "an error leaves the message alone");
    return false;
  }
  RequireReadable(message);
  std::string json;
  Require(google::protobuf::util::MessageToJsonString(message, &json).ok(), "it can be JSON");
  RequireMeaning(json, message, "its JSON means the same");
  if (std::ranges::all_of(text, [](char c) { return c == '\n' || absl::ascii_isprint(c); })) {
    RequireMeaning("\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n"}}), message,
                   "it means the same as Windows saves it");
  }
  return true;
}

}  // namespace

void FuzzDocuments(absl::string_view input) {
  if (TakeChoice(input, 2) == 1) {
    wire::PlannerConfig config;
    ReadDocument(input, config);
  } else if (v1::SessionSpec spec; ReadDocument(input, spec)) {
    const auto resolved = planner::ResolveSpec(spec, DefaultSettings(), "default");
    if (Accepted(resolved)) RequireReadable(*resolved);
  }
}

}  // namespace steadyhand::fuzz
