#include "services/lib/rpc/screened_service.h"

#include <deque>
#include <utility>

#include <absl/strings/str_cat.h>
#include <grpc/byte_buffer.h>
#include <grpc/byte_buffer_reader.h>
#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/support/slice.h>

#include "services/lib/rpc/status.h"
#include "services/lib/rpc/wire_shape.h"

namespace steadyhand::rpc {
namespace {

// These are the types by which generated code registers a service.
using grpc::internal::MethodHandler;
using grpc::internal::RpcMethod;

grpc::Slice InOnePiece(grpc_byte_buffer* buffer) {
  grpc_byte_buffer_reader reader;
  if (buffer == nullptr || grpc_byte_buffer_reader_init(&reader, buffer) == 0) return {};
  grpc::Slice bytes(grpc_byte_buffer_reader_readall(&reader), grpc::Slice::STEAL_REF);
  grpc_byte_buffer_reader_destroy(&reader);
  return bytes;
}

class ScreenedHandler final : public MethodHandler {
 public:
  ScreenedHandler(MethodHandler& handler, const google::protobuf::Descriptor& type)
      : handler_(handler), type_(type) {}

  void* Deserialize(grpc_call* call, grpc_byte_buffer* request, grpc::Status* status,
                    void** data) override {
    const grpc::Slice bytes = InOnePiece(request);
    *status =
        ToGrpc(CheckWireShape({reinterpret_cast<const char*>(bytes.begin()), bytes.size()}, type_));
    if (status->ok()) return handler_.Deserialize(call, request, status, data);
    grpc_byte_buffer_destroy(request);
    return nullptr;
  }

  // After a refusal, this only sends it.
  void RunHandler(const HandlerParameter& parameter) override { handler_.RunHandler(parameter); }

 private:
  MethodHandler& handler_;
  const google::protobuf::Descriptor& type_;
};

RpcMethod::RpcType TypeOf(const google::protobuf::MethodDescriptor& method) {
  if (method.client_streaming()) {
    return method.server_streaming() ? RpcMethod::BIDI_STREAMING : RpcMethod::CLIENT_STREAMING;
  }
  return method.server_streaming() ? RpcMethod::SERVER_STREAMING : RpcMethod::NORMAL_RPC;
}

class ScreenedService final : public grpc::Service {
 public:
  ScreenedService(std::unique_ptr<grpc::Service> service,
                  const google::protobuf::ServiceDescriptor& descriptor)
      : service_(std::move(service)) {
    constexpr auto kHandlerAt = &ScreenedService::GetHandler;
    for (int i = 0; i < descriptor.method_count(); ++i) {
      const google::protobuf::MethodDescriptor& method = *descriptor.method(i);
      paths_.push_back(absl::StrCat("/", descriptor.full_name(), "/", method.name()));
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.back().c_str(), TypeOf(method),
          new ScreenedHandler(*(*service_.*kHandlerAt)(i), *method.input_type())));
    }
  }

 private:
  const std::unique_ptr<grpc::Service> service_;
  std::deque<std::string> paths_;
};

}  // namespace

std::unique_ptr<grpc::Service> Screened(std::unique_ptr<grpc::Service> service,
                                        const std::string& full_name) {
  return std::make_unique<ScreenedService>(
      std::move(service),
      *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(full_name));
}

}  // namespace steadyhand::rpc
