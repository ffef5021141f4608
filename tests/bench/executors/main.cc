// Executors without desktops, which serve the real protocol over mutual TLS on a port each.

#include <zlib.h>

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <list>
#include <span>

#include <absl/strings/str_cat.h>
#include <absl/synchronization/mutex.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/server.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/time.h"
#include "services/lib/tuning/tuning.h"
#include "steadyhand/internal/v1/executor.grpc.pb.h"

namespace steadyhand::bench {
namespace {

v1::Size Screen() {
  v1::Size size;
  size.set_width(1280);
  size.set_height(800);
  return size;
}

std::string BigEndian(uint64_t value) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes.push_back(static_cast<char>(value >> shift));
  return bytes;
}

// `png` with a comment that no other copy has.
wire::Blob DistinctCopy(absl::string_view png) {
  constexpr size_t kEndChunkBytes = 12;
  static std::atomic<int> copies = 0;
  const std::string text = absl::StrCat("Comment", std::string(1, '\0'), ++copies);
  const std::string chunk = "tEXt" + text;
  const uint64_t check = crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  const size_t end = png.size() - kEndChunkBytes;
  return MakeBlob(absl::StrCat(png.substr(0, end), BigEndian(text.size()), chunk, BigEndian(check),
                               png.substr(end)),
                  "image/png");
}

grpc::Status Refusal(const char* why) { return {grpc::StatusCode::FAILED_PRECONDITION, why}; }

// A batch takes `action_time` and ends in a screenshot. Nothing is ever repeated or taken over.
class SimulatedExecutor final : public wire::Executor::Service {
 public:
  SimulatedExecutor(absl::string_view png, absl::Duration action_time)
      : png_(png), action_time_(action_time) {
    *status_.mutable_screen_size() = Screen();
    status_.set_state(v1::EXECUTOR_STATE_IDLE);
  }

  grpc::Status WatchStatus(grpc::ServerContext* /*context*/,
                           const wire::WatchStatusRequest* /*request*/,
                           grpc::ServerWriter<wire::ExecutorStatus>* writer) override {
    const absl::MutexLock lock(&mutex_);
    while (writer->Write(status_)) changed_.Wait(&mutex_);
    return grpc::Status::OK;
  }

  grpc::Status Acquire(grpc::ServerContext* /*context*/, const wire::AcquireRequest* request,
                       wire::AcquireResponse* response) override {
    const absl::MutexLock lock(&mutex_);
    if (status_.has_session()) return Refusal("the desktop is taken");
    *status_.mutable_session() = request->session();
    status_.set_state(v1::EXECUTOR_STATE_LEASED);
    changed_.SignalAll();
    token_ = RandomHex(16);
    last_batch_.clear();
    response->set_token(token_);
    *response->mutable_screen_size() = Screen();
    return grpc::Status::OK;
  }

  grpc::Status Renew(grpc::ServerContext* /*context*/, const wire::RenewRequest* request,
                     wire::RenewResponse* /*response*/) override {
    const absl::MutexLock lock(&mutex_);
    return request->lease().token() == token_ ? grpc::Status::OK : Refusal("the lease is unknown");
  }

  grpc::Status Perform(grpc::ServerContext* /*context*/, const wire::PerformRequest* request,
                       wire::BatchReport* report) override {
    const absl::Time start = SteadyNow();
    if (!Admit(*request)) return Refusal("the batch is empty or out of turn");
    Pause(action_time_, {});
    report->set_batch_hash(request->batch_hash());
    v1::ActionResult* last = nullptr;
    do {
      last = report->add_results();
      last->set_outcome(v1::OUTCOME_DONE);
    } while (report->results_size() < request->actions_size());
    v1::Frame& frame = *last->mutable_frame();
    *frame.mutable_image() = (*report->add_blobs() = DistinctCopy(png_)).ref();
    *frame.mutable_size() = *frame.mutable_native_size() = Screen();
    *last->mutable_duration() = ToProto(SteadyNow() - start);
    return grpc::Status::OK;
  }

  grpc::Status Fence(grpc::ServerContext* /*context*/, const wire::FenceRequest* /*request*/,
                     wire::BatchReport* report) override {
    const absl::MutexLock lock(&mutex_);
    report->set_batch_hash(last_batch_);
    return grpc::Status::OK;
  }

  grpc::Status Release(grpc::ServerContext* /*context*/, const wire::ReleaseRequest* request,
                       wire::ReleaseResponse* /*response*/) override {
    const absl::MutexLock lock(&mutex_);
    if (request->session().name() != status_.session().name()) return grpc::Status::OK;
    status_.clear_session();
    status_.set_state(v1::EXECUTOR_STATE_IDLE);
    changed_.SignalAll();
    token_.clear();
    return grpc::Status::OK;
  }

 private:
  bool Admit(const wire::PerformRequest& request) {
    const absl::MutexLock lock(&mutex_);
    if (request.actions().empty() || request.lease().token() != token_ ||
        request.previous_batch_hash() != last_batch_) {
      return false;
    }
    last_batch_ = request.batch_hash();
    return true;
  }

  const absl::string_view png_;
  const absl::Duration action_time_;
  absl::Mutex mutex_;
  absl::CondVar changed_;
  wire::ExecutorStatus status_ ABSL_GUARDED_BY(mutex_);
  std::string token_ ABSL_GUARDED_BY(mutex_);
  std::string last_batch_ ABSL_GUARDED_BY(mutex_);
};

// Returns only if it cannot start.
absl::Status Serve(std::span<char*> arguments) {
  absl::Duration action_time;
  if (arguments.size() < 5 || !absl::ParseDuration(arguments[3], &action_time)) {
    return absl::InvalidArgumentError("usage: simulated-executors TLS_DIR PNG DURATION ADDRESS...");
  }
  ASSIGN_OR_RETURN(const std::string png, ReadFile(arguments[2]));
  std::list<SimulatedExecutor> executors;
  std::vector<std::unique_ptr<rpc::Server>> servers;
  for (const char* address : arguments.subspan(4)) {
    ASSIGN_OR_RETURN(servers.emplace_back(),
                     rpc::Server::Start({.address = address, .tls_dir = arguments[1]},
                                        {&executors.emplace_back(png, action_time)}));
  }
  std::cout << "listening\n" << std::flush;
  AwaitShutdownSignal();
  // An orderly stop would wait for the watchers.
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace steadyhand::bench

int main(int argc, char** argv) {
  steadyhand::BlockShutdownSignals();
  steadyhand::TuneForScreenshots();
  std::cerr << steadyhand::bench::Serve({argv, static_cast<size_t>(argc)}).message() << '\n';
  return 2;
}
