#include "services/gateway/api/upstream.h"

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/client.h"
#include "services/lib/rpc/pem_files.h"

namespace steadyhand::gateway {
namespace {

using google::protobuf::Message;

absl::StatusOr<rpc::Credentials> TrustAuthorities(const std::filesystem::path& tls_dir) {
  if (tls_dir.empty()) return rpc::Credentials{};
  constexpr unsigned kReloadSeconds = 1;
  RETURN_IF_ERROR(rpc::ReadCertificates(tls_dir / "ca.crt").status());
  grpc::experimental::TlsChannelCredentialsOptions options;
  options.set_certificate_provider(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(tls_dir / "ca.crt",
                                                                           kReloadSeconds));
  options.watch_root_certs();
  return rpc::Credentials{.tls = grpc::experimental::TlsCredentials(options)};
}

// Blocking calls over gRPC's asynchronous API, which alone lets one thread also watch its client.
class QueuedCall final : public UpstreamCall {
 public:
  QueuedCall(const std::shared_ptr<grpc::Channel>& channel, const Method& method, Caller caller)
      : service_(method.descriptor->service()->name()),
        caller_(std::move(caller)),
        path_(absl::StrCat("/", method.descriptor->service()->full_name(), "/",
                           method.descriptor->name())) {
    if (!caller_.key.empty()) context_.AddMetadata("authorization", "Bearer " + caller_.key);
    if (!caller_.traceparent.empty() && rpc::CheckKeyText(caller_.traceparent).ok()) {
      context_.AddMetadata("traceparent", caller_.traceparent);
    }
    stream_ = grpc::TemplatedGenericStub<Message, Message>(channel).PrepareCall(&context_, path_,
                                                                                &queue_);
    stream_->StartCall(this);
    Await();
  }

  ~QueuedCall() override {
    if (!finished_) {
      cause_ = absl::CancelledError();
      Cancel();
      Finish().IgnoreError();
    }
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  bool Write(const Message& request) override {
    if (writes_failed_) return false;
    stream_->Write(request, this);
    writes_failed_ = !Await();
    return !writes_failed_;
  }

  bool Read(Message& response) override {
    stream_->Read(&response, this);
    return Await();
  }

  void EndRequests() override {
    if (writes_failed_) return;
    stream_->WritesDone(this);
    Await();
  }

  absl::Status Finish() override {
    grpc::Status ending;
    finished_ = true;
    stream_->Finish(&ending, this);
    Await();
    if (!cause_.ok()) return cause_;
    absl::Status status = rpc::FromGrpc(ending);
    // A server that shuts down cancels its calls, and only gRPC's own errors have no reason.
    if (absl::IsCancelled(status) || (absl::IsUnavailable(status) && ReasonOf(status).empty())) {
      return absl::UnavailableError(
          absl::StrCat("cannot reach the ", service_, " service: ", status.message()));
    }
    if (absl::IsUnimplemented(status) && status.message().empty()) {
      return absl::UnimplementedError(
          absl::StrCat("nothing serves ", path_, " at the address of the ", service_,
                       " service: it is an older release, or another service"));
    }
    return status;
  }

  void Cancel() override { context_.TryCancel(); }

 private:
  // Returns whether the one operation that is under way succeeded.
  bool Await() {
    void* tag = nullptr;
    bool succeeded = false;
    do {
      if (SteadyNow() < next_check_) continue;
      next_check_ = SteadyNow() + rpc::kCallerCheckInterval;
      if (cause_.ok()) cause_ = caller_.check();
      if (!cause_.ok()) Cancel();
    } while (queue_.AsyncNext(&tag, &succeeded,
                              absl::ToChronoTime(absl::Now() + (next_check_ - SteadyNow()))) ==
             grpc::CompletionQueue::TIMEOUT);
    return succeeded;
  }

  const std::string service_;
  const Caller caller_;
  const std::string path_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReaderWriter<Message, Message>> stream_;
  absl::Time next_check_ = SteadyNow() + rpc::kCallerCheckInterval;
  // Why this side cancelled it.
  absl::Status cause_;
  bool writes_failed_ = false;
  bool finished_ = false;
};

}  // namespace

absl::StatusOr<Upstreams> Upstreams::Dial(const std::string& planner, const std::string& recorder,
                                          const std::filesystem::path& tls_dir) {
  ASSIGN_OR_RETURN(const rpc::Credentials credentials, TrustAuthorities(tls_dir));
  return Upstreams{rpc::Dial(planner, credentials), rpc::Dial(recorder, credentials)};
}

std::jthread Attend(std::shared_ptr<grpc::Channel> channel) {
  return std::jthread([channel = std::move(channel)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      channel->WaitForStateChange(channel->GetState(/*try_to_connect=*/false),
                                  absl::ToChronoTime(absl::Now() + absl::Seconds(1)));
    }
  });
}

absl::StatusOr<std::unique_ptr<UpstreamCall>> UpstreamCall::Start(const Upstreams& upstreams,
                                                                  const Method& method,
                                                                  Caller caller) {
  if (const absl::Status text = rpc::CheckKeyText(caller.key); !text.ok()) {
    return WithReason(absl::UnauthenticatedError(text.message()), reasons::kKeyInvalid);
  }
  const std::shared_ptr<grpc::Channel>& channel =
      method.descriptor->service()->name() == "Planner" ? upstreams.planner : upstreams.recorder;
  // This outlasts a restart. If it fails, the call says why.
  channel->WaitForConnected(absl::ToChronoTime(absl::Now() + rpc::kBriefTimeout));
  return std::make_unique<QueuedCall>(channel, method, std::move(caller));
}

absl::Status UpstreamCall::AwaitAnswer(Message& response) {
  EndRequests();
  const bool answered = Read(response);
  RETURN_IF_ERROR(Finish());
  return answered ? absl::OkStatus() : absl::InternalError("the call ended without an answer");
}

absl::Status CallUpstream(const Upstreams& upstreams, const Method& method, const Caller& caller,
                          const Message& request, Message& response) {
  ASSIGN_OR_RETURN(const auto call, UpstreamCall::Start(upstreams, method, caller));
  call->Write(request);
  return call->AwaitAnswer(response);
}

}  // namespace steadyhand::gateway
