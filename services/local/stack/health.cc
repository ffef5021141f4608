#include "services/local/stack/health.h"

#include <google/protobuf/empty.pb.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "services/lib/rpc/client.h"

namespace steadyhand::local {

bool IsServing(const std::string& address) {
  // The distribution has no stubs for grpc.health.v1. These two have its messages' encoding.
  using Request = google::protobuf::Empty;
  using Response = google::protobuf::Int32Value;
  constexpr int kServing = 1;

  // A new channel connects at once, where an old one would be backing off.
  grpc::TemplatedGenericStub<Request, Response> stub(rpc::Dial(address));
  rpc::CallContext context({.timeout = rpc::kBriefTimeout});
  grpc::CompletionQueue queue;
  const auto call =
      stub.PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check", Request(), &queue);
  Response response;
  grpc::Status status;
  call->StartCall();
  call->Finish(&response, &status, &response);
  void* tag = nullptr;
  bool finished = false;
  return queue.Next(&tag, &finished) && status.ok() && response.value() == kServing;
}

}  // namespace steadyhand::local
