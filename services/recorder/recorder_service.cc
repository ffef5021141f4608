#include "services/lib/rpc/screened_service.h"
#include "services/lib/rpc/status.h"
#include "services/lib/secrets/view.h"
#include "services/recorder/custody/deletion.h"
#include "services/recorder/custody/resolution.h"
#include "services/recorder/custody/retention.h"
#include "services/recorder/reports/reports.h"
#include "services/recorder/services.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/routines.h"
#include "services/recorder/store/search.h"
#include "services/recorder/streams.h"
#include "steadyhand/v1/recorder.grpc.pb.h"

namespace steadyhand::recorder {
namespace {

using Context = grpc::ServerContext;

class RecorderService final : public v1::Recorder::Service {
 public:
  RecorderService(const Backing& backing, auth::Gate& gate) : backing_(backing), gate_(gate) {}

  grpc::Status ListSessions(Context* context, const v1::ListSessionsRequest* request,
                            v1::ListSessionsResponse* response) override {
    return Read(recorder::ListSessions, *context, *request, response);
  }
  grpc::Status ListFailureGroups(Context* context, const v1::ListFailureGroupsRequest* request,
                                 v1::ListFailureGroupsResponse* response) override {
    return Read(recorder::ListFailureGroups, *context, *request, response);
  }
  grpc::Status ListTotals(Context* context, const v1::ListTotalsRequest* request,
                          v1::ListTotalsResponse* response) override {
    return Read(recorder::ListTotals, *context, *request, response);
  }
  grpc::Status ListEvents(Context* context, const v1::ListEventsRequest* request,
                          v1::ListEventsResponse* response) override {
    return Read(recorder::ListEvents, *context, *request, response);
  }
  grpc::Status ListLedger(Context* context, const v1::ListLedgerRequest* request,
                          v1::ListLedgerResponse* response) override {
    return Read(recorder::ListLedger, *context, *request, response);
  }
  grpc::Status GetRoutine(Context* context, const v1::GetRoutineRequest* request,
                          v1::Routine* response) override {
    return Read(recorder::GetRoutine, *context, *request, response);
  }
  grpc::Status ListRoutines(Context* context, const v1::ListRoutinesRequest* request,
                            v1::ListRoutinesResponse* response) override {
    return Read(recorder::ListRoutines, *context, *request, response);
  }
  grpc::Status GetRetention(Context* context, const v1::GetRetentionRequest* request,
                            v1::Retention* response) override {
    return Answer(*context, *request, response, [&](const v1::ApiKey& caller) {
      return backing_.database.Run(ReadRetention, caller.tenant());
    });
  }

  grpc::Status ResolveSession(Context* context, const v1::ResolveSessionRequest* request,
                              v1::Session* response) override {
    return Change(recorder::ResolveSession, *context, *request, response);
  }
  grpc::Status ResolveSessions(Context* context, const v1::ResolveSessionsRequest* request,
                               v1::ResolveSessionsResponse* response) override {
    return Change(recorder::ResolveSessions, *context, *request, response);
  }
  grpc::Status SetRetention(Context* context, const v1::SetRetentionRequest* request,
                            v1::Retention* response) override {
    return Change(recorder::SetRetention, *context, *request, response);
  }
  grpc::Status SetLegalHold(Context* context, const v1::SetLegalHoldRequest* request,
                            v1::SetLegalHoldResponse* response) override {
    return Change(recorder::SetLegalHold, *context, *request, response);
  }
  grpc::Status DeleteRoutine(Context* context, const v1::DeleteRoutineRequest* request,
                             v1::DeleteRoutineResponse* response) override {
    return Change(recorder::DeleteRoutine, *context, *request, response);
  }
  grpc::Status DeleteSession(Context* context, const v1::DeleteSessionRequest* request,
                             v1::DeleteSessionResponse* response) override {
    return Change(recorder::DeleteSession, *context, *request, response);
  }

  grpc::Status FollowEvents(Context* context, const v1::FollowEventsRequest* request,
                            grpc::ServerWriter<v1::Event>* writer) override {
    return Serve(*context, *request, *writer);
  }
  grpc::Status GetBlob(Context* context, const v1::GetBlobRequest* request,
                       grpc::ServerWriter<v1::BlobChunk>* writer) override {
    return Serve(*context, *request, *writer);
  }
  grpc::Status ExportSession(Context* context, const v1::ExportSessionRequest* request,
                             grpc::ServerWriter<v1::BlobChunk>* writer) override {
    return Serve(*context, *request, *writer);
  }
  grpc::Status GetModelExchange(Context* context, const v1::GetModelExchangeRequest* request,
                                grpc::ServerWriter<v1::ModelExchangeChunk>* writer) override {
    return Serve(*context, *request, *writer);
  }

 private:
  template <typename Response, typename Work>
  grpc::Status Answer(const Context& context, const google::protobuf::Message& request,
                      Response* response, Work work) {
    const absl::StatusOr<auth::Pass> pass = gate_.Admit(context, request);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    absl::StatusOr<Response> answer = work(pass->key());
    if (answer.ok()) secrets::View(pass->key()).Mask(*answer);
    return rpc::Reply(std::move(answer), response);
  }

  template <typename Work, typename Request, typename Response>
  grpc::Status Read(Work work, const Context& context, const Request& request, Response* response) {
    return Answer(context, request, response, [&](const v1::ApiKey& caller) {
      return backing_.database.Run(work, caller.tenant(), request);
    });
  }

  // Each of these can leave something to be deleted.
  template <typename Work, typename Request, typename Response>
  grpc::Status Change(Work work, const Context& context, const Request& request,
                      Response* response) {
    return Answer(context, request, response, [&](const v1::ApiKey& caller) {
      auto answer =
          backing_.database.Run(work, Author::Caller(backing_.signing_key, caller), request);
      backing_.sweep_wanted.Ring();
      return answer;
    });
  }

  template <typename Request, typename Item>
  grpc::Status Serve(const Context& context, const Request& request,
                     grpc::ServerWriter<Item>& writer) {
    absl::StatusOr<auth::Pass> pass = gate_.Admit(context, request, auth::CallKind::kStream);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    return rpc::ToGrpc(Send(Stream<Item>{backing_, context, *pass, writer}, request));
  }

  const Backing& backing_;
  auth::Gate& gate_;
};

}  // namespace

std::shared_ptr<grpc::Service> MakeRecorderService(const Backing& backing, auth::Gate& gate) {
  return rpc::Screened(std::make_unique<RecorderService>(backing, gate),
                       v1::Recorder::service_full_name());
}

}  // namespace steadyhand::recorder
