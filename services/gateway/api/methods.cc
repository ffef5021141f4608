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

constexpr auto kBlockingMethods =
    std::to_array<absl::string_view>({"Planner/Act", "Planner/Predict", "Planner/SendInput",
                                      "Planner/TakeControls", "Planner/ReturnControls"});

bool FitsInQuery(const pb::Descriptor& request) {
  for (int i = 0; i < request.field_count(); ++i) {
    const pb::FieldDescriptor& field = *request.field(i);
    const pb::Descriptor* type =
        (field.is_map() ? *field.message_type()->map_value() : field).message_type();
    if (type != nullptr && type != pb::Duration::descriptor() &&
        type != pb::Timestamp::descriptor()) {
      return false;
    }
  }
  return true;
}

Method Describe(const pb::MethodDescriptor& descriptor) {
  const pb::Descriptor& request = *descriptor.input_type();
  Method method{.descriptor = &descriptor,
                .name = absl::StrCat(descriptor.service()->name(), "/", descriptor.name())};
  method.only_reads = descriptor.options().GetExtension(v1::required_role) == v1::ROLE_READ &&
                      !descriptor.client_streaming() && FitsInQuery(request);
  method.lasts = descriptor.server_streaming() ||
                 (method.only_reads && absl::StartsWith(descriptor.name(), "Wait"));
  method.blocks = std::ranges::count(kBlockingMethods, absl::string_view(method.name)) > 0;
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
