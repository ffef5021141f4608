#pragma once

#include <string>
#include <vector>

#include "services/lib/session/wire.h"
#include "services/recorder/sql/connection.h"
#include "steadyhand/internal/v1/stored_request.pb.h"
#include "steadyhand/v1/recorder.pb.h"

// Restores what was sent to a model.
namespace steadyhand::recorder {

struct StoredExchange {
  v1::ModelExchangeHead head;
  // Texts and pictures, in order.
  std::vector<wire::StoredPiece> request;
  // Empty if no reply is kept.
  std::string reply_sha256;
};

absl::StatusOr<StoredExchange> ReadExchange(sql::Connection& db, const std::string& tenant,
                                            const v1::GetModelExchangeRequest& request);

// DATA_LOSS unless the bytes have the digest.
absl::StatusOr<std::string> ReadWholeBlob(sql::Connection& db, const std::string& tenant,
                                          const std::string& sha256);

}  // namespace steadyhand::recorder
