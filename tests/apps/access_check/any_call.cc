#include "tests/apps/access_check/any_call.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/text_format.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/rpc/client.h"

namespace steadyhand::access_check {
namespace {

namespace protobuf = google::protobuf;

// On the wire, every kind of method can be called as one that streams its answer.
absl::Status ReadFirstAnswer(const std::string& address, const rpc::Credentials& credentials,
                             const std::string& path, const protobuf::Message& request,
                             protobuf::Message& answer) {
  const auto channel = rpc::Dial(address, credentials);
  rpc::CallContext context({.timeout = absl::Minutes(3)});
  const std::unique_ptr<grpc::ClientReader<protobuf::Message>> reader(
      grpc::internal::ClientReaderFactory<protobuf::Message>::Create(
          channel.get(), {path.c_str(), grpc::internal::RpcMethod::SERVER_STREAMING}, &context,
          request));
  const bool answered = reader->Read(&answer);
  if (answered) context.TryCancel();
  const absl::Status status = rpc::FromGrpc(reader->Finish());
  return answered ? absl::OkStatus() : status;
}

std::unique_ptr<protobuf::Message> NewMessage(const protobuf::Descriptor* type) {
  return std::unique_ptr<protobuf::Message>(
      protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

// The strings or messages that an encoded message has in one field.
std::vector<std::string> FieldOf(const std::string& message, int number) {
  protobuf::UnknownFieldSet fields;
  fields.ParseFromString(message);
  std::vector<std::string> values;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).number() == number) values.push_back(fields.field(i).length_delimited());
  }
  return values;
}

}  // namespace

absl::StatusOr<std::string> CallAny(const std::string& address, const rpc::Credentials& credentials,
                                    const Method& method, const std::string& request) {
  const auto input = NewMessage(method.input_type());
  if (!protobuf::TextFormat::ParseFromString(request, input.get())) {
    return absl::InternalError("not a request of " + method.name() + ": " + request);
  }
  const auto output = NewMessage(method.output_type());
  RETURN_IF_ERROR(ReadFirstAnswer(
      address, credentials, absl::StrCat("/", method.service()->full_name(), "/", method.name()),
      *input, *output));
  return output->ShortDebugString();
}

absl::StatusOr<std::vector<const Method*>> MethodsServedAt(const std::string& address,
                                                           const rpc::Credentials& credentials) {
  // The distribution has no stubs for reflection. These are its fields' numbers.
  constexpr int kListServices = 7;
  constexpr int kListServicesResponse = 6;
  protobuf::Empty request;
  request.GetReflection()->MutableUnknownFields(&request)->AddLengthDelimited(kListServices, "*");
  protobuf::Empty answer;
  RETURN_IF_ERROR(
      Annotate(ReadFirstAnswer(address, credentials,
                               "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                               request, answer),
               address));
  std::vector<const Method*> methods;
  for (const std::string& list : FieldOf(answer.SerializeAsString(), kListServicesResponse)) {
    for (const std::string& entry : FieldOf(list, 1)) {
      const std::string name = FieldOf(entry, 1).at(0);
      if (absl::StartsWith(name, "grpc.")) continue;
      const auto* service = protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
      if (service == nullptr) return absl::InternalError(address + " serves the unknown " + name);
      for (const Method* method : MethodsOf(*service)) methods.push_back(method);
    }
  }
  if (methods.empty()) return absl::InternalError(address + " names no service");
  return methods;
}

std::vector<const Method*> MethodsOf(const protobuf::ServiceDescriptor& service) {
  std::vector<const Method*> methods(service.method_count());
  for (int i = 0; i < service.method_count(); ++i) methods[i] = service.method(i);
  return methods;
}

std::string Show(const absl::StatusOr<std::string>& answer) {
  if (answer.ok()) return "the answer {" + Abbreviate(*answer, 300) + "}";
  return absl::StrCat(absl::StatusCodeToString(answer.status().code()), " (",
                      ReasonOf(answer.status()), "): ", answer.status().message());
}

}  // namespace steadyhand::access_check
