#include "services/executor/serve.h"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <utility>

#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/status.h"
#include "steadyhand/internal/v1/executor.grpc.pb.h"

namespace steadyhand::executor {
namespace {

constexpr absl::Duration kTick = absl::Milliseconds(50);

auto Cancellation(grpc::ServerContext* context) {
  return [context] { return context->IsCancelled(); };
}

class ExecutorService final : public wire::Executor::Service {
 public:
  explicit ExecutorService(Executor& executor) : executor_(executor) {}

  grpc::Status WatchStatus(grpc::ServerContext* context, const wire::WatchStatusRequest*,
                           grpc::ServerWriter<wire::ExecutorStatus>* writer) override {
    const auto send = [&](const wire::ExecutorStatus& status) { writer->Write(status); };
    return rpc::ToGrpc(executor_.WatchStatus(send, Cancellation(context)));
  }

  grpc::Status Acquire(grpc::ServerContext* context, const wire::AcquireRequest* request,
                       wire::AcquireResponse* response) override {
    return rpc::Reply(executor_.Acquire(*request, Cancellation(context)), response);
  }

  grpc::Status Renew(grpc::ServerContext*, const wire::RenewRequest* request,
                     wire::RenewResponse*) override {
    return rpc::ToGrpc(executor_.Renew(request->lease()));
  }

  grpc::Status Perform(grpc::ServerContext* context, const wire::PerformRequest* request,
                       wire::BatchReport* response) override {
    return rpc::Reply(executor_.Perform(*request, Cancellation(context)), response);
  }

  grpc::Status Fence(grpc::ServerContext* context, const wire::FenceRequest* request,
                     wire::BatchReport* response) override {
    return rpc::Reply(executor_.Fence(request->lease(), Cancellation(context)), response);
  }

  grpc::Status WatchScreen(grpc::ServerContext* context, const wire::SessionKey* session,
                           grpc::ServerWriter<v1::LiveFrame>* writer) override {
    const auto send = [&](const v1::LiveFrame& frame) { writer->Write(frame); };
    return rpc::ToGrpc(executor_.WatchScreen(*session, send, Cancellation(context)));
  }

  grpc::Status Release(grpc::ServerContext*, const wire::ReleaseRequest* request,
                       wire::ReleaseResponse*) override {
    executor_.Release(request->session(), request->token());
    return grpc::Status::OK;
  }

 private:
  Executor& executor_;
};

// Whoever asked for a free port reads it from standard output. Otherwise that stays empty, because
// containers mix it into the JSON log.
void Announce(const std::string& address, int port) {
  LogInfo("listening", {{"port", std::to_string(port)}});
  if (!address.ends_with(":0")) return;
  std::cout << "listening on " << address.substr(0, address.rfind(':')) << ':' << port << '\n'
            << std::flush;
}

}  // namespace

absl::Status Serve(Executor& executor, const rpc::Server::Options& options) {
  ExecutorService service(executor);
  ASSIGN_OR_RETURN(const auto server, rpc::Server::Start(options, {&service}));
  server->SetServing(false);
  bool ready = false;
  absl::Time last_tick = SteadyNow();
  while (!executor.drained()) {
    if (!ready && executor.has_made_a_desktop()) {
      ready = true;
      server->SetServing(true);
      Announce(options.address, server->port());
    }
    const int signal = AwaitShutdownSignal(kTick);
    if (signal == SIGINT) executor.Abandon();
    if (signal == SIGTERM) {
      LogInfo("draining");
      executor.Drain();
    }
    // A long tick means that this process was frozen. No renewal could reach it then, so that time
    // is not held against the lease.
    const absl::Time now = SteadyNow();
    executor.Advance(std::min(now - std::exchange(last_tick, now), 2 * kTick));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::executor
