#include "services/recorder/store/exchanges.h"

#include <ranges>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/stored_request.h"
#include "services/recorder/store/history.h"
#include "services/recorder/store/keys.h"

namespace steadyhand::recorder {
namespace {

// A summary has the number of the step before it, whose own reply comes first.
constexpr char kReadModelCall[] = R"sql(
  SELECT encode(hash, 'hex') AS hash, body FROM sessions s JOIN events ON session_id = s.id
  WHERE tenant = $1 AND name = $2 AND (kind = 'model_replied' AND step = $3::bigint AND step > 0
    OR kind IN ('model_replied', 'model_call_failed') AND sequence = $4)
  ORDER BY sequence LIMIT 1)sql";

absl::StatusOr<v1::Event> ReadModelCall(sql::Connection& db, const wire::SessionKey& key,
                                        const v1::GetModelExchangeRequest& request) {
  RETURN_IF_ERROR(ReadSession(db, key).status());
  if (request.call_case() == v1::GetModelExchangeRequest::CALL_NOT_SET) {
    return absl::InvalidArgumentError("give a step or a sequence");
  }
  ASSIGN_OR_RETURN(
      const sql::Rows rows,
      db.Query(kReadModelCall, {key.tenant(), key.name(), request.step(), request.sequence()}));
  if (rows.empty())
    return absl::NotFoundError(key.name() +
                               " has no such model call. One that failed or summarized is no step: "
                               "name it by its sequence number");
  v1::Event event;
  RETURN_IF_ERROR(ParseStored(rows[0].String("body"), event));
  event.set_hash(rows[0].String("hash"));
  return event;
}

// `pieces` are those of its base.
absl::Status ApplyDifference(wire::StoredRequest& stored, std::vector<wire::StoredPiece>& pieces) {
  absl::Status damaged = absl::DataLossError("a stored request does not fit the one before");
  if (stored.kept_pieces() < 0 || stored.kept_pieces() > std::ssize(pieces)) return damaged;
  for (wire::StoredPiece& piece : *stored.mutable_pieces()) {
    if (!piece.has_base_piece()) continue;
    if (piece.base_piece() < 0 || piece.base_piece() >= std::ssize(pieces)) return damaged;
    piece = pieces[piece.base_piece()];
  }
  pieces.resize(stored.kept_pieces());
  pieces.insert(pieces.end(), stored.pieces().begin(), stored.pieces().end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> ReadWholeBlob(sql::Connection& db, const std::string& tenant,
                                          const std::string& sha256) {
  wire::ReadBlobRequest request;
  request.set_tenant(tenant);
  request.set_sha256(sha256);
  ASSIGN_OR_RETURN(wire::Blob blob, ReadBlob(db, request, 0, INT32_MAX - 1));
  if (Sha256Hex(blob.data()) != sha256) {
    return absl::DataLossError("the blob " + sha256 + " does not match its digest");
  }
  return std::move(*blob.mutable_data());
}

absl::StatusOr<StoredExchange> ReadExchange(sql::Connection& db, const std::string& tenant,
                                            const v1::GetModelExchangeRequest& request) {
  StoredExchange exchange;
  v1::Event& event = *exchange.head.mutable_event();
  ASSIGN_OR_RETURN(event, ReadModelCall(db, MakeKey(tenant, request.session()), request));
  const bool replied = event.has_model_replied();
  const v1::ModelCall& call =
      replied ? event.model_replied().call() : event.model_call_failed().call();
  exchange.reply_sha256 =
      (replied ? event.model_replied().raw() : event.model_call_failed().raw()).sha256();

  std::vector<wire::StoredRequest> chain;
  for (std::string sha256 = call.request().sha256(); !sha256.empty();
       sha256 = chain.back().base_sha256()) {
    if (chain.size() == kMostStoredRequestsInAChain) {
      return absl::DataLossError("a stored request has too many before it");
    }
    ASSIGN_OR_RETURN(const std::string bytes, ReadWholeBlob(db, tenant, sha256));
    RETURN_IF_ERROR(ParseStored(bytes, chain.emplace_back()));
  }
  if (chain.empty()) return exchange;
  exchange.head.set_url(chain.front().url());
  *exchange.head.mutable_headers() = chain.front().headers();
  for (wire::StoredRequest& stored : std::views::reverse(chain)) {
    RETURN_IF_ERROR(ApplyDifference(stored, exchange.request));
  }
  return exchange;
}

}  // namespace steadyhand::recorder
