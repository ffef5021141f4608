#include "services/lib/rpc/client.h"

#include <absl/strings/match.h>
#include <absl/time/clock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/client_interceptor.h>

#include "services/lib/rpc/paced_channel.h"

namespace steadyhand::rpc {
namespace {

namespace experimental = grpc::experimental;

// gRPC's own call credentials refuse a plaintext channel, even on loopback.
class KeySender final : public experimental::Interceptor {
 public:
  explicit KeySender(std::string header) : header_(std::move(header)) {}

  void Intercept(experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            experimental::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
      batch->GetSendInitialMetadata()->emplace("authorization", header_);
    }
    batch->Proceed();
  }

 private:
  const std::string header_;
};

class KeySenderFactory final : public experimental::ClientInterceptorFactoryInterface {
 public:
  explicit KeySenderFactory(const std::string& key) : header_("Bearer " + key) {}

  experimental::Interceptor* CreateClientInterceptor(experimental::ClientRpcInfo*) override {
    return new KeySender(header_);
  }

 private:
  const std::string header_;
};

std::shared_ptr<grpc::Channel> DialWith(grpc::ChannelArguments arguments,
                                        const std::string& address,
                                        const Credentials& credentials) {
  const auto set = [&](const char* name, absl::Duration value) {
    arguments.SetInt(name, static_cast<int>(absl::ToInt64Milliseconds(value)));
  };
  set(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveInterval);
  set(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeout);
  set(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kRetryPause);
  set(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectPause);
  // Despite its name, this is the time limit of one attempt to connect.
  set(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kKeepaliveTimeout);
  set(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, kLongestReconnectPause);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
  // A proxy in the environment is meant for the model API and the desktop's programs.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetMaxReceiveMessageSize(kMaxMessageBytes);
  arguments.SetLoadBalancingPolicyName("round_robin");
  if (!credentials.server_name.empty()) arguments.SetSslTargetNameOverride(credentials.server_name);
  const std::string scheme = absl::StrContains(address, ',') ? "ipv4:" : "dns:///";
  std::vector<std::unique_ptr<experimental::ClientInterceptorFactoryInterface>> interceptors;
  if (!credentials.api_key.empty()) {
    interceptors.push_back(std::make_unique<KeySenderFactory>(credentials.api_key));
  }
  return experimental::CreateCustomChannelWithInterceptors(
      scheme + address, credentials.tls ? credentials.tls : grpc::InsecureChannelCredentials(),
      arguments, std::move(interceptors));
}

}  // namespace

std::shared_ptr<grpc::Channel> Dial(const std::string& address, const Credentials& credentials) {
  return DialWith({}, address, credentials);
}

std::shared_ptr<grpc::Channel> DialPaced(const std::string& address,
                                         const Credentials& credentials) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  return DialWith(arguments, address, credentials);
}

CallContext::CallContext(const CallOptions& options) : on_stop_(options.stop, Cancel{this}) {
  if (options.timeout != absl::InfiniteDuration()) {
    set_deadline(absl::ToChronoTime(absl::Now() + options.timeout));
  }
}

}  // namespace steadyhand::rpc
