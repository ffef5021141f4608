#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/sync_stream.h>

#include "services/lib/rpc/credentials.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/rpc/status.h"

namespace steadyhand::rpc {

// `address` is HOST:PORT, or several IPV4:PORT joined by commas. Calls are spread over all the
// addresses that answer. Nothing connects until the first call.
std::shared_ptr<grpc::Channel> Dial(const std::string& address,
                                    const Credentials& credentials = {});

struct CallOptions {
  absl::Duration timeout = kCallTimeout;
  // A stop request ends the call with CANCELLED.
  std::stop_token stop;
};

// The context of one call.
class CallContext : public grpc::ClientContext {
 public:
  explicit CallContext(const CallOptions& options);

 private:
  struct Cancel {
    grpc::ClientContext* context;
    void operator()() const { context->TryCancel(); }
  };
  std::stop_callback<Cancel> on_stop_;
};

// Makes a unary call: `Call(*stub, &Planner::Stub::GetSession, request)`.
template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> Call(Stub& stub,
                              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                           Response*),
                              const Request& request, const CallOptions& options = {}) {
  CallContext context(options);
  Response response;
  const grpc::Status status = (stub.*method)(&context, request, &response);
  if (!status.ok()) return FromGrpc(status);
  return response;
}

// Makes a call that streams its answer, and hands each item to `on_item`. Keepalive ends a call
// without a timeout if its server goes away.
template <typename Stub, typename Request, typename Item, typename OnItem>
absl::Status Stream(Stub& stub,
                    std::unique_ptr<grpc::ClientReader<Item>> (Stub::*method)(grpc::ClientContext*,
                                                                              const Request&),
                    const Request& request, OnItem on_item,
                    const CallOptions& options = {.timeout = absl::InfiniteDuration()}) {
  CallContext context(options);
  const auto reader = (stub.*method)(&context, request);
  for (Item item; reader->Read(&item);) on_item(item);
  return FromGrpc(reader->Finish());
}

}  // namespace steadyhand::rpc
