#include "services/planner/pool/executor_link.h"

#include <absl/synchronization/notification.h>

#include "services/lib/base/text.h"
#include "services/lib/rpc/client.h"
#include "steadyhand/internal/v1/executor.grpc.pb.h"

namespace steadyhand::planner {
namespace {

using Stub = wire::Executor::Stub;

// One WatchStatus call. It needs no thread, so a planner can watch a thousand executors.
class StatusWatch : public grpc::ClientReadReactor<wire::ExecutorStatus> {
 public:
  StatusWatch(Stub& stub, std::function<void(const wire::ExecutorStatus&)> on_status)
      : on_status_(std::move(on_status)) {
    stub.async()->WatchStatus(&context_, &request_, this);
    StartRead(&status_);
    StartCall();
  }

  // Must come before destruction.
  void Stop() {
    context_.TryCancel();
    done_.WaitForNotification();
  }

  bool done() const { return done_.HasBeenNotified(); }

 private:
  void OnReadDone(bool ok) override {
    if (!ok) return;
    on_status_(status_);
    StartRead(&status_);
  }

  void OnDone(const grpc::Status& status) override {
    status_.Clear();
    status_.set_state(v1::EXECUTOR_STATE_UNREACHABLE);
    status_.set_problem(ToValidUtf8(status.error_message()));
    on_status_(status_);
    done_.Notify();
  }

  const std::function<void(const wire::ExecutorStatus&)> on_status_;
  grpc::ClientContext context_;
  wire::WatchStatusRequest request_;
  wire::ExecutorStatus status_;
  absl::Notification done_;
};

template <typename Request>
Request WithLease(const wire::Lease& lease) {
  Request request;
  *request.mutable_lease() = lease;
  return request;
}

}  // namespace

struct ExecutorLink::Connection {
  Stub stub;
  std::unique_ptr<StatusWatch> watch;
};

ExecutorLink::ExecutorLink(std::string address, const rpc::Credentials& credentials)
    : address_(std::move(address)),
      connection_(new Connection{Stub(rpc::Dial(address_, credentials))}) {}

ExecutorLink::~ExecutorLink() { StopWatching(); }

absl::StatusOr<wire::AcquireResponse> ExecutorLink::Acquire(const wire::AcquireRequest& request) {
  return rpc::Call(connection_->stub, &Stub::Acquire, request, {.timeout = rpc::kBriefTimeout});
}

absl::Status ExecutorLink::Renew(const wire::Lease& lease, const std::stop_token& stop) {
  return rpc::Call(connection_->stub, &Stub::Renew, WithLease<wire::RenewRequest>(lease),
                   {.timeout = rpc::kBriefTimeout, .stop = stop})
      .status();
}

void ExecutorLink::RenewInBackground(const wire::Lease& lease) {
  struct Renewal {
    wire::RenewRequest request;
    wire::RenewResponse response;
    rpc::CallContext context{{.timeout = rpc::kBriefTimeout}};
  };
  const auto renewal = std::make_shared<Renewal>();
  *renewal->request.mutable_lease() = lease;
  connection_->stub.async()->Renew(&renewal->context, &renewal->request, &renewal->response,
                                   [renewal](const grpc::Status&) {});
}

absl::StatusOr<wire::BatchReport> ExecutorLink::Perform(const wire::PerformRequest& request,
                                                        absl::Duration timeout,
                                                        const std::stop_token& stop) {
  return rpc::Call(connection_->stub, &Stub::Perform, request, {.timeout = timeout, .stop = stop});
}

absl::StatusOr<wire::BatchReport> ExecutorLink::Fence(const wire::Lease& lease,
                                                      const std::stop_token& stop) {
  return rpc::Call(connection_->stub, &Stub::Fence, WithLease<wire::FenceRequest>(lease),
                   {.stop = stop});
}

absl::Status ExecutorLink::Release(const wire::SessionKey& session, const std::string& token) {
  wire::ReleaseRequest request;
  *request.mutable_session() = session;
  request.set_token(token);
  return rpc::Call(connection_->stub, &Stub::Release, request, {.timeout = rpc::kBriefTimeout})
      .status();
}

void ExecutorLink::WatchScreen(const wire::SessionKey& session, const std::stop_token& stop,
                               const std::function<void(v1::LiveFrame&)>& on_frame) {
  rpc::Stream(connection_->stub, &Stub::WatchScreen, session, on_frame,
              {.timeout = absl::InfiniteDuration(), .stop = stop})
      .IgnoreError();
}

void ExecutorLink::KeepWatching(const std::function<void(const wire::ExecutorStatus&)>& on_status) {
  if (connection_->watch == nullptr || connection_->watch->done()) {
    connection_->watch = std::make_unique<StatusWatch>(connection_->stub, on_status);
  }
}

void ExecutorLink::StopWatching() {
  if (connection_->watch != nullptr) connection_->watch->Stop();
  connection_->watch.reset();
}

}  // namespace steadyhand::planner
