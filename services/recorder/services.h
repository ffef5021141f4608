#pragma once

#include <memory>

#include "services/recorder/notice_hub.h"
#include "services/recorder/sql/database.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace steadyhand::recorder {

// The two gRPC services. The arguments outlive them.
std::shared_ptr<grpc::Service> MakeRecorderService(sql::Database& database, NoticeHub& hub);
std::shared_ptr<grpc::Service> MakeJournalService(sql::Database& database, NoticeHub& hub);

}  // namespace steadyhand::recorder
