#pragma once

#include <memory>

#include "services/lib/auth/gate.h"
#include "services/lib/evidence/signing.h"
#include "services/recorder/notice_hub.h"
#include "services/recorder/sql/database.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace steadyhand::recorder {

// What the parts of a recorder share. It outlives them.
struct Backing {
  sql::Database& database;
  NoticeHub& hub;
  const evidence::SigningKey& signing_key;
  Doorbell& sweep_wanted;
};

// The gRPC services. The arguments outlive them.
std::shared_ptr<grpc::Service> MakeRecorderService(const Backing& backing, auth::Gate& gate);
std::shared_ptr<grpc::Service> MakeKeysService(const Backing& backing, auth::Gate& gate);
std::shared_ptr<grpc::Service> MakeJournalService(const Backing& backing, auth::FindKey find_key);

}  // namespace steadyhand::recorder
