#include "services/planner/api/services.h"

#include "services/lib/rpc/screened_service.h"
#include "services/lib/rpc/status.h"
#include "services/planner/api/front_desk.h"
#include "services/planner/api/masked_watch.h"
#include "services/planner/api/screens.h"
#include "services/planner/api/traceparent.h"
#include "services/planner/api/turn_desk.h"
#include "services/planner/api/uploads.h"
#include "steadyhand/internal/v1/relay.grpc.pb.h"
#include "steadyhand/v1/planner.grpc.pb.h"

namespace steadyhand::planner {
namespace {

using Context = grpc::ServerContext;

constexpr auth::CallKind kStream = auth::CallKind::kStream;
constexpr auth::CallKind kControls = auth::CallKind::kControls;

Caller CallerOf(const Context& context, const auth::Pass& pass) {
  const auto& headers = context.client_metadata();
  if (headers.count("traceparent") != 1) return {pass.key()};
  const grpc::string_ref header = headers.find("traceparent")->second;
  return {pass.key(), ValidTraceparent({header.data(), header.size()})};
}

Audience AudienceOf(const Context& context, const std::stop_token& shutdown) {
  return {[&context] { return context.IsCancelled(); }, shutdown};
}

class PlannerService : public v1::Planner::Service {
 public:
  PlannerService(const Surroundings& surroundings, auth::Gate& gate, Relays relays,
                 std::stop_token shutdown)
      : surroundings_(surroundings),
        gate_(gate),
        relays_(std::move(relays)),
        shutdown_(std::move(shutdown)),
        front_desk_(surroundings),
        turn_desk_(surroundings),
        screens_(surroundings),
        uploads_(surroundings.journal) {}

  grpc::Status CreateSession(Context* context, const v1::CreateSessionRequest* request,
                             v1::Session* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status RetrySession(Context* context, const v1::RetrySessionRequest* request,
                            v1::Session* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status RetrySessions(Context* context, const v1::RetrySessionsRequest* request,
                             v1::RetrySessionsResponse* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status SaveRoutine(Context* context, const v1::SaveRoutineRequest* request,
                           v1::Routine* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status GetSession(Context* context, const v1::GetSessionRequest* request,
                          v1::Session* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status Respond(Context* context, const v1::RespondRequest* request,
                       v1::Session* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status SendMessage(Context* context, const v1::SendMessageRequest* request,
                           v1::Session* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status CancelSession(Context* context, const v1::CancelSessionRequest* request,
                             v1::Session* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status CancelSessions(Context* context, const v1::CancelSessionsRequest* request,
                              v1::CancelSessionsResponse* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status PauseQueue(Context* context, const v1::PauseQueueRequest* request,
                          v1::Brake* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status ResumeQueue(Context* context, const v1::ResumeQueueRequest* request,
                           v1::Brake* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status ListBrakes(Context* context, const v1::ListBrakesRequest* request,
                          v1::ListBrakesResponse* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status ListPools(Context* context, const v1::ListPoolsRequest* request,
                         v1::ListPoolsResponse* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status LookUpRequest(Context* context, const v1::LookUpRequestRequest* request,
                             v1::RequestAnswer* response) override {
    return Serve(*context, *request, response);
  }
  grpc::Status GetCaller(Context* context, const v1::GetCallerRequest* request,
                         v1::ApiKey* response) override {
    return Serve(*context, *request, response);
  }

  grpc::Status Act(Context* context, const v1::ActRequest* request,
                   v1::ActResponse* response) override {
    return TakeTurn(*context, *request, kStream, response);
  }
  grpc::Status Predict(Context* context, const v1::PredictRequest* request,
                       v1::PredictResponse* response) override {
    return TakeTurn(*context, *request, kStream, response);
  }
  grpc::Status SendInput(Context* context, const v1::SendInputRequest* request,
                         v1::ActResponse* response) override {
    return TakeTurn(*context, *request, kControls, response);
  }
  grpc::Status TakeControls(Context* context, const v1::TakeControlsRequest* request,
                            v1::Session* response) override {
    return TakeTurn(*context, *request, kControls, response);
  }
  grpc::Status ReturnControls(Context* context, const v1::ReturnControlsRequest* request,
                              v1::Session* response) override {
    return TakeTurn(*context, *request, kControls, response);
  }

  grpc::Status UploadFile(Context* context, grpc::ServerReader<v1::UploadFileRequest>* reader,
                          v1::BlobRef* response) override {
    const absl::StatusOr<auth::Pass> pass = gate_.Admit(*context, v1::UploadFileRequest(), kStream);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    return rpc::Reply(uploads_.Receive(pass->key().tenant(), *context, *reader), response);
  }
  grpc::Status WatchSession(Context* context, const v1::WatchSessionRequest* request,
                            grpc::ServerWriter<v1::WatchSessionResponse>* writer) override {
    absl::StatusOr<auth::Pass> pass = gate_.Admit(*context, *request, kStream);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    MaskedWatch watch(secrets::View(pass->key()),
                      [writer](const v1::WatchSessionResponse& item) { writer->Write(item); });
    return rpc::ToGrpc(planner::WatchSession(
        surroundings_, relays_, CallerOf(*context, *pass), *request, AudienceWith(*context, *pass),
        [&watch](const v1::WatchSessionResponse& item) { watch.Send(item); }));
  }
  grpc::Status WatchScreen(Context* context, const v1::WatchScreenRequest* request,
                           grpc::ServerWriter<v1::LiveFrame>* writer) override {
    absl::StatusOr<auth::Pass> pass = gate_.Admit(*context, *request, kStream);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    return rpc::ToGrpc(
        screens_.Watch(CallerOf(*context, *pass), *request, AudienceWith(*context, *pass),
                       [writer](const v1::LiveFrame& frame) { writer->Write(frame); }));
  }
  grpc::Status WaitSession(Context* context, const v1::WaitSessionRequest* request,
                           v1::Session* response) override {
    absl::StatusOr<auth::Pass> pass = gate_.Admit(*context, *request, kStream);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    return Show(*pass,
                planner::WaitSession(surroundings_, CallerOf(*context, *pass), *request,
                                     AudienceWith(*context, *pass)),
                response);
  }

 private:
  template <typename Request, typename Response>
  grpc::Status Serve(const Context& context, const Request& request, Response* response) {
    const absl::StatusOr<auth::Pass> pass = gate_.Admit(context, request);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    return Show(*pass, front_desk_.Handle(CallerOf(context, *pass), request), response);
  }

  template <typename Request, typename Response>
  grpc::Status TakeTurn(const Context& context, const Request& request, auth::CallKind kind,
                        Response* response) {
    absl::StatusOr<auth::Pass> pass = gate_.Admit(context, request, kind);
    if (!pass.ok()) return rpc::ToGrpc(pass.status());
    absl::StatusOr<Response> result =
        turn_desk_.Handle(CallerOf(context, *pass), request, AudienceWith(context, *pass));
    if constexpr (std::is_same_v<Response, v1::Session>) {
      return Show(*pass, std::move(result), response);
    } else {
      // Whoever acts needs the text as it is: a masked one would be typed.
      return rpc::Reply(std::move(result), response);
    }
  }

  template <typename Response>
  static grpc::Status Show(const auth::Pass& pass, absl::StatusOr<Response> result,
                           Response* response) {
    if (result.ok()) secrets::View(pass.key()).Mask(*result);
    return rpc::Reply(std::move(result), response);
  }

  Audience AudienceWith(const Context& context, auth::Pass& pass) const {
    Audience audience = AudienceOf(context, shutdown_);
    audience.check_key = [&pass] { return pass.Renew(); };
    return audience;
  }

  const Surroundings surroundings_;
  auth::Gate& gate_;
  const Relays relays_;
  const std::stop_token shutdown_;
  FrontDesk front_desk_;
  TurnDesk turn_desk_;
  Screens screens_;
  Uploads uploads_;
};

class RelayService : public wire::Relay::Service {
 public:
  RelayService(Newsroom& newsroom, std::stop_token shutdown)
      : newsroom_(newsroom), shutdown_(std::move(shutdown)) {}

  grpc::Status WatchLiveText(Context* context, const wire::SessionKey* session,
                             grpc::ServerWriter<v1::LiveText>* writer) override {
    return rpc::ToGrpc(RelayLiveText(newsroom_, *session, AudienceOf(*context, shutdown_),
                                     [writer](const v1::LiveText& text) { writer->Write(text); }));
  }

 private:
  Newsroom& newsroom_;
  const std::stop_token shutdown_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewPlannerService(const Surroundings& surroundings, auth::Gate& gate,
                                                 Relays relays, std::stop_token shutdown) {
  return rpc::Screened(
      std::make_unique<PlannerService>(surroundings, gate, std::move(relays), std::move(shutdown)),
      v1::Planner::service_full_name());
}

std::unique_ptr<grpc::Service> NewRelayService(Newsroom& newsroom, std::stop_token shutdown) {
  return std::make_unique<RelayService>(newsroom, std::move(shutdown));
}

}  // namespace steadyhand::planner
