#include "services/lib/rpc/limits.h"
#include "services/lib/rpc/status.h"
#include "services/recorder/services.h"
#include "services/recorder/store/append.h"
#include "services/recorder/store/brakes.h"
#include "services/recorder/store/claims.h"
#include "services/recorder/store/deliveries.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/inbox.h"
#include "services/recorder/store/queue.h"
#include "services/recorder/store/requests.h"
#include "services/recorder/store/routines.h"
#include "services/recorder/store/spending.h"
#include "services/recorder/store/uploads.h"
#include "steadyhand/internal/v1/journal.grpc.pb.h"

namespace steadyhand::recorder {
namespace {

class JournalService final : public wire::Journal::Service {
 public:
  JournalService(const Backing& backing, auth::FindKey find_key)
      : database_(backing.database),
        hub_(backing.hub),
        signing_key_(backing.signing_key),
        find_key_(std::move(find_key)) {}

  grpc::Status Submit(grpc::ServerContext*, const wire::SubmitRequest* request,
                      v1::RequestAnswer* response) override {
    return rpc::Reply(database_.Run(recorder::Submit, *request), response);
  }

  grpc::Status FindAnswer(grpc::ServerContext*, const wire::FindAnswerRequest* request,
                          v1::RequestAnswer* response) override {
    return rpc::Reply(database_.Run(recorder::FindAnswer, *request), response);
  }

  grpc::Status ReadSession(grpc::ServerContext*, const wire::SessionKey* request,
                           v1::Session* response) override {
    return rpc::Reply(database_.Run(recorder::ReadSession, *request), response);
  }

  grpc::Status ReadLog(grpc::ServerContext*, const wire::ReadLogRequest* request,
                       wire::ReadLogResponse* response) override {
    return rpc::Reply(database_.Run(recorder::ReadLog, *request), response);
  }

  grpc::Status ReadBlob(grpc::ServerContext*, const wire::ReadBlobRequest* request,
                        wire::Blob* response) override {
    return rpc::Reply(database_.Run(recorder::ReadBlob, *request, 0, rpc::kMaxMessageBytes),
                      response);
  }

  grpc::Status ReadRoutine(grpc::ServerContext*, const wire::ReadRoutineRequest* request,
                           v1::Routine* response) override {
    return rpc::Reply(database_.Run(GetRoutine, request->tenant(), request->routine()), response);
  }

  grpc::Status ReadInbox(grpc::ServerContext*, const wire::SessionKey* request,
                         wire::ReadInboxResponse* response) override {
    return rpc::Reply(database_.Run(recorder::ReadInbox, *request), response);
  }

  grpc::Status ClaimSessions(grpc::ServerContext*, const wire::ClaimSessionsRequest* request,
                             wire::ClaimSessionsResponse* response) override {
    return rpc::Reply(database_.Run(recorder::ClaimSessions, *request), response);
  }

  grpc::Status RenewClaims(grpc::ServerContext*, const wire::RenewClaimsRequest* request,
                           wire::RenewClaimsResponse* response) override {
    return rpc::Reply(database_.Run(recorder::RenewClaims, *request), response);
  }

  grpc::Status YieldClaim(grpc::ServerContext*, const wire::YieldClaimRequest* request,
                          wire::YieldClaimResponse* response) override {
    return rpc::Reply(database_.Run(recorder::YieldClaim, *request), response);
  }

  grpc::Status Append(grpc::ServerContext*, const wire::AppendRequest* request,
                      wire::AppendResponse* response) override {
    return rpc::Reply(database_.Run(recorder::Append, signing_key_, *request), response);
  }

  grpc::Status AppendTogether(grpc::ServerContext*, const wire::AppendTogetherRequest* request,
                              wire::AppendTogetherResponse* response) override {
    return rpc::Reply(database_.Run(recorder::AppendTogether, *request), response);
  }

  grpc::Status WriteBlob(grpc::ServerContext*, const wire::WriteBlobRequest* request,
                         wire::WriteBlobResponse* response) override {
    return rpc::Reply(database_.Run(recorder::WriteBlob, *request), response);
  }

  grpc::Status ReadSpending(grpc::ServerContext*, const wire::ReadSpendingRequest* request,
                            wire::ReadSpendingResponse* response) override {
    return rpc::Reply(database_.Run(recorder::ReadSpending, *request), response);
  }

  grpc::Status ClaimDeliveries(grpc::ServerContext*, const wire::ClaimDeliveriesRequest* request,
                               wire::ClaimDeliveriesResponse* response) override {
    return rpc::Reply(database_.Run(recorder::ClaimDeliveries, *request), response);
  }

  grpc::Status SettleDelivery(grpc::ServerContext*, const wire::SettleDeliveryRequest* request,
                              wire::SettleDeliveryResponse* response) override {
    return rpc::Reply(database_.Run(recorder::SettleDelivery, *request), response);
  }

  grpc::Status ReadBrakes(grpc::ServerContext*, const wire::ReadBrakesRequest* request,
                          v1::ListBrakesResponse* response) override {
    return rpc::Reply(database_.Run(recorder::ReadBrakes, *request), response);
  }

  grpc::Status CountQueued(grpc::ServerContext*, const wire::CountQueuedRequest* request,
                           wire::CountQueuedResponse* response) override {
    return rpc::Reply(database_.Run(recorder::CountQueued, *request), response);
  }

  grpc::Status FindKey(grpc::ServerContext*, const wire::FindKeyRequest* request,
                       v1::ApiKey* response) override {
    return rpc::Reply(find_key_(request->sha256()), response);
  }

  grpc::Status WatchNotices(grpc::ServerContext* context, const wire::WatchNoticesRequest*,
                            grpc::ServerWriter<wire::Notice>* writer) override {
    NoticeHub::Subscription subscription(hub_);
    // They would never leave with a notice that is held back.
    writer->SendInitialMetadata();
    while (!context->IsCancelled()) {
      const auto notices = subscription.Await(rpc::kCallerCheckInterval);
      if (!notices.ok()) return rpc::ToGrpc(notices.status());
      for (const wire::Notice& notice : *notices) {
        // Those of one commit travel in one packet.
        grpc::WriteOptions options;
        if (&notice != &notices->back()) options.set_buffer_hint();
        if (!writer->Write(notice, options)) return grpc::Status::CANCELLED;
      }
    }
    return grpc::Status::CANCELLED;
  }

 private:
  sql::Database& database_;
  NoticeHub& hub_;
  const evidence::SigningKey& signing_key_;
  const auth::FindKey find_key_;
};

}  // namespace

std::shared_ptr<grpc::Service> MakeJournalService(const Backing& backing, auth::FindKey find_key) {
  return std::make_shared<JournalService>(backing, std::move(find_key));
}

}  // namespace steadyhand::recorder
