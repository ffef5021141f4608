#include "services/lib/rpc/screened_service.h"
#include "services/lib/rpc/status.h"
#include "services/recorder/services.h"
#include "services/recorder/store/api_keys.h"
#include "steadyhand/v1/keys.grpc.pb.h"

namespace steadyhand::recorder {
namespace {

class KeysService final : public v1::Keys::Service {
 public:
  KeysService(const Backing& backing, auth::Gate& gate) : backing_(backing), gate_(gate) {}

  grpc::Status CreateKey(grpc::ServerContext* context, const v1::CreateKeyRequest* request,
                         v1::CreateKeyResponse* response) override {
    return Serve(recorder::CreateKey, *context, *request, response);
  }

  grpc::Status ListKeys(grpc::ServerContext* context, const v1::ListKeysRequest* request,
                        v1::ListKeysResponse* response) override {
    return Serve(recorder::ListKeys, *context, *request, response);
  }

  grpc::Status RevokeKey(grpc::ServerContext* context, const v1::RevokeKeyRequest* request,
                         v1::ApiKey* response) override {
    return Serve(recorder::RevokeKey, *context, *request, response);
  }

 private:
  template <typename Work, typename Request, typename Response>
  grpc::Status Serve(Work work, const grpc::ServerContext& context, const Request& request,
                     Response* response) {
    // Otherwise anybody could make a key that works once authentication is turned on.
    if (!gate_.checks_keys()) {
      return rpc::ToGrpc(absl::FailedPreconditionError(
          "this recorder has no keys, since it runs without authentication (no --tls-dir)"));
    }
    const absl::StatusOr<auth::Pass> pass = gate_.Admit(context, request);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    const Author author = Author::Caller(backing_.signing_key, pass->key());
    return rpc::Reply(backing_.database.Run(work, author, request), response);
  }

  const Backing& backing_;
  auth::Gate& gate_;
};

}  // namespace

std::shared_ptr<grpc::Service> MakeKeysService(const Backing& backing, auth::Gate& gate) {
  return rpc::Screened(std::make_unique<KeysService>(backing, gate), v1::Keys::service_full_name());
}

}  // namespace steadyhand::recorder
