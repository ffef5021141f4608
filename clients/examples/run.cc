// Hands a task over through gRPC, without TLS: example-run TASK

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>

#include <grpcpp/create_channel.h>

#include "steadyhand/v1/planner.grpc.pb.h"

namespace v1 = steadyhand::v1;

int main(int argc, char** argv) {
  const char* address = std::getenv("STEADYHAND_PLANNER");
  const char* key = std::getenv("STEADYHAND_API_KEY");
  if (argc != 2 || address == nullptr || key == nullptr) {
    std::cerr << "usage: STEADYHAND_PLANNER=HOST:PORT STEADYHAND_API_KEY=KEY example-run TASK\n";
    return 2;
  }
  v1::Planner::Stub planner(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  v1::Session session;
  const auto call = [&](auto method, const auto& request) {
    grpc::ClientContext context;
    context.AddMetadata("authorization", std::string("Bearer ") + key);
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
    return (planner.*method)(&context, request, &session);
  };

  v1::CreateSessionRequest create;
  create.mutable_spec()->add_goals()->set_task(argv[1]);
  // With a request id, a repeat of the call makes no second session.
  std::random_device random;
  for (int i = 0; i < 4; ++i) create.mutable_request_id()->append(std::to_string(random()));
  grpc::Status status = call(&v1::Planner::Stub::CreateSession, create);

  v1::WaitSessionRequest wait;
  wait.set_name(session.name());
  wait.mutable_timeout()->set_seconds(30);
  while (status.ok() && !session.has_result()) status = call(&v1::Planner::Stub::WaitSession, wait);
  if (!status.ok()) {
    std::cerr << status.error_message() << '\n';
    return 1;
  }

  // A session that failed is an answer, not an error of the call.
  const v1::SessionResult& result = session.result();
  if (session.state() != v1::SESSION_STATE_SUCCEEDED) {
    std::cerr << v1::SessionState_Name(session.state()) << ": " << result.message() << '\n';
    return 1;
  }
  std::cout << v1::Verification_Name(result.verification()) << ": " << result.message() << '\n';
}
