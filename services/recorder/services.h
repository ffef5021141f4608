#pragma once

#include <memory>

#include "services/lib/auth/gate.h"
#include "services/recorder/notice_hub.h"
#include "services/recorder/sql/database.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace steadyhand::recorder {

// The gRPC services. The arguments outlive them.
std::shared_ptr<grpc::Service> MakeRecorderService(sql::Database& database, NoticeHub& hub,
                                                   auth::Gate& gate);
std::shared_ptr<grpc::Service> MakeKeysService(sql::Database& database, auth::Gate& gate);
std::shared_ptr<grpc::Service> MakeJournalService(sql::Database& database, NoticeHub& hub,
                                                  auth::FindKey find_key);

}  // namespace steadyhand::recorder
