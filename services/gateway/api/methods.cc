#include "services/gateway/api/methods.h"

#include <algorithm>
#include <array>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "steadyhand/v1/keys.pb.h"
#include "steadyhand/v1/planner.pb.h"
#include "steadyhand/v1/recorder.pb.h"

namespace steadyhand::gateway {
namespace {

namespace pb = google::protobuf;

constexpr auto kSteeringMethods = std::to_array<absl::string_view>(
    {"Planner/TakeControls", "Planner/SendInput", "Planner/ReturnControls"});

// A role does not tell: `Respond` needs only ROLE_READ. Any other verb counts as a change.
constexpr auto kReadingVerbs =
    std::to_array<absl::string_view>({"Follow", "Get", "List", "LookUp", "Wait", "Watch"});

Method Describe(const pb::MethodDescriptor& descriptor) {
  const pb::Descriptor& request = *descriptor.input_type();
  Method method{.descriptor = &descriptor,
                .name = absl::StrCat(descriptor.service()->name(), "/", descriptor.name())};
  method.only_reads = std::ranges::any_of(kReadingVerbs, [&](absl::string_view verb) {
    return absl::StartsWith(descriptor.name(), verb);
  });
  method.exports = method.name == "Recorder/ExportSession";
  method.sends_events = descriptor.server_streaming() && !method.exports;
  method.lasts = method.sends_events || absl::StartsWith(descriptor.name(), "Wait");
  method.blocks =
      method.exports || method.name == "Planner/Act" || method.name == "Planner/Predict";
  method.steers = std::ranges::count(kSteeringMethods, absl::string_view(method.name)) > 0;
  method.supersedes = descriptor.output_type() == v1::LiveFrame::descriptor();
  if (!method.only_reads) method.request_id = request.FindFieldByName("request_id");
  if (descriptor.server_streaming()) {
    method.after_sequence = request.FindFieldByName("after_sequence");
  }
  if (descriptor.client_streaming()) method.raw_body = request.FindFieldByName("data");
  return method;
}

std::vector<Method> DescribeAll() {
  std::vector<Method> methods;
  for (const pb::FileDescriptor* file :
       {v1::CreateSessionRequest::descriptor()->file(),
        v1::ListSessionsRequest::descriptor()->file(), v1::ApiKey::descriptor()->file()}) {
    for (int i = 0; i < file->service_count(); ++i) {
      for (int j = 0; j < file->service(i)->method_count(); ++j) {
        Method method = Describe(*file->service(i)->method(j));
        // HTTP has no form for any other stream of requests.
        if (method.descriptor->client_streaming() && method.raw_body == nullptr) continue;
        methods.push_back(std::move(method));
      }
    }
  }
  return methods;
}

}  // namespace

const std::vector<Method>& Methods() {
  static const auto* const methods = new std::vector<Method>(DescribeAll());
  return *methods;
}

const Method* FindMethod(absl::string_view name) {
  for (const Method& method : Methods()) {
    if (method.name == name) return &method;
  }
  return nullptr;
}

}  // namespace steadyhand::gateway
