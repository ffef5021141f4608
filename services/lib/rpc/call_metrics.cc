#include "services/lib/rpc/call_metrics.h"

#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <google/protobuf/descriptor.h>

#include "services/lib/base/wait.h"
#include "services/lib/metrics/metrics.h"

namespace steadyhand::rpc {
namespace {

constexpr metrics::Counter kCallErrors{"steadyhand_rpc_errors_total",
                                       "Calls that were answered with an error."};
constexpr metrics::Histogram kCallDuration{"steadyhand_rpc_duration_seconds",
                                           "The time to answer a call that does not stream."};

// A caller writes the path, so the label comes from our own descriptors.
std::string MethodLabel(const char* path) {
  const std::string name =
      absl::StrReplaceAll(absl::StripPrefix(path == nullptr ? "" : path, "/"), {{"/", "."}});
  if (!absl::StartsWith(name, "steadyhand.")) return "other";
  const auto* method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(name);
  return method == nullptr ? "other" : absl::StrCat(method->service()->name(), "/", method->name());
}

class CallMeter final : public grpc::experimental::Interceptor {
 public:
  explicit CallMeter(const grpc::experimental::ServerRpcInfo& call)
      : method_(MethodLabel(call.method())),
        unary_(call.type() == grpc::experimental::ServerRpcInfo::Type::UNARY) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    using Hook = grpc::experimental::InterceptionHookPoints;
    if (batch->QueryInterceptionHookPoint(Hook::PRE_SEND_STATUS)) Count(batch->GetSendStatus());
    batch->Proceed();
  }

 private:
  void Count(const grpc::Status& status) const {
    if (unary_) kCallDuration.Observe({{"method", method_}}, SteadyNow() - start_);
    if (status.ok()) return;
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    kCallErrors.Add(
        {{"method", method_}, {"code", absl::AsciiStrToLower(absl::StatusCodeToString(code))}});
  }

  const std::string method_;
  const bool unary_;
  const absl::Time start_ = SteadyNow();
};

class CallMeters final : public grpc::experimental::ServerInterceptorFactoryInterface {
 public:
  grpc::experimental::Interceptor* CreateServerInterceptor(
      grpc::experimental::ServerRpcInfo* call) override {
    return new CallMeter(*call);
  }
};

}  // namespace

std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> NewCallMetrics() {
  return std::make_unique<CallMeters>();
}

}  // namespace steadyhand::rpc
