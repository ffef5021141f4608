#include "services/gateway/serve.h"

#include <cstdlib>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/gateway/http/server.h"
#include "services/gateway/router.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/rpc/server.h"

namespace steadyhand::gateway {
namespace {

// How long open calls may go on after a signal, and then how long they have to say that they were
// cut off.
constexpr absl::Duration kCallGrace = absl::Seconds(5);
constexpr absl::Duration kFarewellGrace = absl::Seconds(1);

// Callers' keys travel on both sides.
absl::Status CheckExposure(const Options& options) {
  if (options.allow_insecure) return absl::OkStatus();
  const auto refuse = [](absl::string_view what, absl::string_view where, absl::string_view flag) {
    return absl::InvalidArgumentError(
        absl::StrCat("refusing to ", what, " ", where, " without TLS: pass ", flag,
                     ", use a loopback address, or pass --allow-insecure"));
  };
  if (options.public_tls_dir.empty() && !rpc::IsLoopback(options.listen)) {
    return refuse("listen on", options.listen, "--public-tls-dir");
  }
  if (!options.tls_dir.empty()) return absl::OkStatus();
  const std::string upstreams = absl::StrCat(options.planner, ",", options.recorder);
  for (const absl::string_view address : absl::StrSplit(upstreams, ',')) {
    if (!rpc::IsLoopback(address)) return refuse("dial", address, "--tls-dir");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Serve(const Options& options) {
  RETURN_IF_ERROR(CheckListenAddress(options.listen));
  RETURN_IF_ERROR(CheckExposure(options));
  ASSIGN_OR_RETURN(const Upstreams upstreams,
                   Upstreams::Dial(options.planner, options.recorder, options.tls_dir));
  Router router(options, upstreams);
  ASSIGN_OR_RETURN(const std::unique_ptr<HttpServer> server,
                   HttpServer::Start({.listen = options.listen,
                                      .tls_dir = options.public_tls_dir,
                                      .long_requests = options.max_streams + 2 * options.max_calls,
                                      .handler = [&](Exchange& asked) { router.Answer(asked); }}));
  const std::jthread planner = Attend(upstreams.planner);
  const std::jthread recorder = Attend(upstreams.recorder);
  LogInfo("listening", {{"service", "Gateway"}, {"port", absl::StrCat(server->port())}});

  AwaitShutdownSignal();
  LogInfo("stopping");
  router.Drain();
  if (!server->AwaitQuiet(kCallGrace)) {
    router.Abort();
    server->AwaitQuiet(kFarewellGrace);
  }
  server->Flush(kFarewellGrace);
  // CivetWeb takes two seconds to stop threads that have nothing left to do.
  std::quick_exit(0);
}

}  // namespace steadyhand::gateway
