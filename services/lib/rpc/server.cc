#include "services/lib/rpc/server.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include "services/lib/base/address.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/rpc/call_metrics.h"
#include "services/lib/rpc/credentials.h"
#include "services/lib/rpc/limits.h"

namespace steadyhand::rpc {
namespace {

// For all that has arrived at a port and is not yet parsed.
constexpr size_t kPublicBufferBytes = 256 << 20;
constexpr size_t kProbeBufferBytes = 16 << 20;
constexpr int kProbeThreads = 16;

// Linking the reflection library adds it to every server.
class NoPlugins final : public grpc::ServerBuilderOption {
 public:
  void UpdateArguments(grpc::ChannelArguments*) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

absl::Status CheckAddress(const std::string& address) {
  if (ParseHostAndPort(address)) return absl::OkStatus();
  return absl::InvalidArgumentError("cannot listen on " + Quote(address) + ": it is not HOST:PORT");
}

absl::Status CheckExposure(const Server::Options& options) {
  if (IsLoopback(options.address) || options.allow_insecure) return absl::OkStatus();
  const bool authenticates = options.is_public ? options.checks_keys : !options.tls_dir.empty();
  if (authenticates && !options.tls_dir.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("refusing to listen on ", options.address,
                   authenticates ? " without TLS: pass --public-tls-dir"
                                 : " without authentication: pass --tls-dir",
                   ", use a loopback address, or pass --allow-insecure"));
}

// gRPC holds a whole message, and unpacks it, before it looks at its size.
void GuardAgainstStrangers(grpc::ServerBuilder& builder, size_t buffer_bytes, int threads) {
  builder.SetResourceQuota(grpc::ResourceQuota().Resize(buffer_bytes).SetMaxThreads(threads));
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
}

absl::Status CannotListen(const std::string& address) {
  return absl::UnavailableError(absl::StrCat("cannot listen on ", address,
                                             ": it is in use, or is no address of this machine"));
}

}  // namespace

bool IsLoopback(absl::string_view address) {
  const absl::string_view host = address.substr(0, address.rfind(':'));
  return host == "localhost" || host == "[::1]" ||
         (absl::StartsWith(host, "127.") &&
          host.find_first_not_of("0123456789.") == absl::string_view::npos);
}

Server::Server() = default;

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const Options& options,
                                                      const std::vector<grpc::Service*>& services) {
  RETURN_IF_ERROR(CheckExposure(options));
  RETURN_IF_ERROR(CheckAddress(options.address));
  ASSIGN_OR_RETURN(const auto credentials, options.is_public
                                               ? PublicPortCredentials(options.tls_dir)
                                               : InternalPortCredentials(options.tls_dir));
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  const auto set = [&](const char* name, absl::Duration value) {
    builder.AddChannelArgument(name, static_cast<int>(absl::ToInt64Milliseconds(value)));
  };
  set(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveInterval);
  set(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeout);
  set(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, kLeastPingInterval);
  set(GRPC_ARG_MAX_CONNECTION_AGE_MS, kConnectionAge);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // Two servers on one port must be an error, not a silent split of the calls.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(options.is_public ? kMaxPublicRequestBytes : kMaxMessageBytes);
  if (options.is_public) GuardAgainstStrangers(builder, kPublicBufferBytes, options.max_threads);
  for (grpc::Service* service : services) builder.RegisterService(service);
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> interceptors;
  interceptors.push_back(NewCallMetrics());
  builder.experimental().SetInterceptorCreators(std::move(interceptors));

  std::unique_ptr<Server> server(new Server);
  builder.AddListeningPort(options.address, credentials, &server->port_);
  server->server_ = builder.BuildAndStart();
  if (server->server_ == nullptr) return CannotListen(options.address);
  if (!options.health_address.empty()) RETURN_IF_ERROR(server->StartProbes(options.health_address));
  return server;
}

absl::Status Server::StartProbes(const std::string& address) {
  constexpr int kMaxProbeBytes = 1024;
  RETURN_IF_ERROR(CheckAddress(address));
  grpc::ServerBuilder builder;
  builder.SetOption(std::make_unique<NoPlugins>());
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(kMaxProbeBytes);
  GuardAgainstStrangers(builder, kProbeBufferBytes, kProbeThreads);
  // gRPC builds no server without a service. This one answers UNIMPLEMENTED.
  no_service_ = std::make_unique<grpc::CallbackGenericService>();
  builder.RegisterCallbackGenericService(no_service_.get());
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  probes_ = builder.BuildAndStart();
  if (probes_ == nullptr) return CannotListen(address);
  probes_->GetHealthCheckService()->SetServingStatus("", false);
  probes_->GetHealthCheckService()->SetServingStatus("liveness", true);
  return absl::OkStatus();
}

Server::~Server() {
  if (server_ != nullptr) server_->Shutdown(absl::ToChronoTime(absl::Now() + kShutdownGrace));
  if (probes_ != nullptr) probes_->Shutdown(absl::ToChronoTime(absl::Now()));
}

void Server::SetServing(bool serving) {
  server_->GetHealthCheckService()->SetServingStatus(serving);
  if (probes_ != nullptr) probes_->GetHealthCheckService()->SetServingStatus("", serving);
}

}  // namespace steadyhand::rpc
