#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "services/gateway/http/clients.h"
#include "services/gateway/http/limits.h"
#include "services/gateway/http/quota.h"
#include "services/gateway/http/response.h"

struct mg_connection;

namespace steadyhand::gateway {

// What the exchanges of one connection share.
struct ConnectionState {
  Clients& clients;
  Client client;
  Quota& kept_connections;
  Quota& json_bytes;
  bool has_tls = false;
  // Held while it waits for another request.
  Quota::Share kept;
  std::optional<int> socket;
};

// One request and its answer. Not thread-safe.
class Exchange {
 public:
  Exchange(mg_connection* connection, ConnectionState& state);
  ~Exchange();

  const std::string& method() const { return method_; }
  // Without the query, and not decoded.
  const std::string& path() const { return path_; }
  // Decoded, in order.
  std::vector<std::pair<std::string, std::string>> Query() const;
  // By lower-case name. Empty if absent; repeats are joined.
  std::string Header(const std::string& name) const;
  bool has_tls() const { return state_.has_tls; }
  // Without them, a client cannot tell that an answer of unknown length broke off.
  bool has_chunks() const { return !is_old_; }

  // An error if some of the request's headers may have been lost.
  absl::Status CheckHead() const;
  // An error unless the request has one of these methods.
  absl::Status Allow(std::initializer_list<absl::string_view> methods);
  // Hands over the body in pieces, until `on_piece` fails.
  absl::Status ReadBody(int64_t max_bytes,
                        absl::FunctionRef<absl::Status(absl::string_view)> on_piece);
  // The text of a body that says that it is JSON. No body counts as "{}".
  absl::StatusOr<std::string> ReadJson(int64_t max_bytes = kMaxJsonBytes);

  void Send(Response response);
  // For an answer of unknown length. Without `End`, the client sees that it broke off. The first
  // two fail if the client has gone or does not read.
  absl::Status Begin(Response head);
  absl::Status Continue(absl::string_view piece);
  void End();
  // The answer's status, or 0 until it has begun.
  int status() const { return status_; }
  bool streams() const { return streams_; }

  bool ClientLeft();
  // Null if `quota` is full. Its slow holders are then cut off, so that the next try finds room.
  Quota::Share TakePlace(Quota& quota);

 private:
  // Returns as `mg_read` does.
  int ReadPiece(std::string& piece, absl::Time deadline);
  std::string Head(Response& response);
  absl::Status Write(absl::string_view bytes);
  int Socket();

  mg_connection* const connection_;
  ConnectionState& state_;
  std::string method_;
  std::string path_;
  std::map<std::string, std::string> headers_;
  // HTTP/1.0 knows no chunks.
  bool is_old_ = false;
  bool body_unread_ = false;
  // Whether the client holds its body back until it is asked for.
  bool body_withheld_ = false;
  Quota::Share json_bytes_;
  std::string allowed_methods_;
  int status_ = 0;
  bool streams_ = false;
  bool complete_ = false;
};

}  // namespace steadyhand::gateway
