#include "services/recorder/store/spending.h"

#include "services/lib/base/status.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

constexpr char kReadSpending[] = R"sql(
  SELECT sum(cost_micros) AS total FROM spending
  WHERE tenant = $1 AND day = (now() AT TIME ZONE 'UTC')::date)sql";

}  // namespace

absl::StatusOr<wire::ReadSpendingResponse> ReadSpending(sql::Connection& db,
                                                        const wire::ReadSpendingRequest& request) {
  RETURN_IF_ERROR(CheckTenant(request.tenant()));
  ASSIGN_OR_RETURN(const sql::Rows rows, db.Query(kReadSpending, {request.tenant()}));
  wire::ReadSpendingResponse response;
  response.set_cost_micros(rows[0].Int("total"));
  return response;
}

}  // namespace steadyhand::recorder
