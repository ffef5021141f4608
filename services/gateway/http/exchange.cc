#include "services/gateway/http/exchange.h"

#include <civetweb.h>
#include <poll.h>

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "services/gateway/http/errors.h"
#include "services/gateway/http/sockets.h"
#include "services/lib/base/byte_order_mark.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"

namespace steadyhand::gateway {
namespace {

constexpr size_t kPieceBytes = 64 << 10;
constexpr absl::Duration kDiscardTimeout = absl::Seconds(5);

std::string FormDecoded(absl::string_view text) {
  std::string decoded(text.size() + 1, '\0');
  decoded.resize(std::max(0, mg_url_decode(text.data(), static_cast<int>(text.size()),
                                           decoded.data(), static_cast<int>(decoded.size()), 1)));
  return decoded;
}

}  // namespace

Exchange::Exchange(mg_connection* connection, ConnectionState& state)
    : connection_(connection), state_(state) {
  const mg_request_info& info = *mg_get_request_info(connection_);
  state_.kept.reset();
  state_.client.CountAgainst(nullptr);
  state_.client.Await(Client::Owes::kNothing);
  method_ = info.request_method;
  path_ = info.local_uri;
  for (int i = 0; i < info.num_headers; ++i) {
    const std::string name = absl::AsciiStrToLower(info.http_headers[i].name);
    std::string& value = headers_[name];
    if (!value.empty()) value += name == "cookie" ? "; " : ", ";
    absl::StrAppend(&value, absl::StripAsciiWhitespace(info.http_headers[i].value));
  }
  is_old_ = absl::string_view(info.http_version) == "1.0";
  body_unread_ = info.content_length > 0 || headers_.contains("transfer-encoding");
  body_withheld_ = !is_old_ && absl::EqualsIgnoreCase(Header("expect"), "100-continue");
}

Exchange::~Exchange() {
  if (!complete_) mg_disable_connection_keep_alive(connection_);
  if (!body_unread_ || body_withheld_) return;
  // Closing on unread bytes resets the connection, and the client may then miss the answer.
  std::string piece(kPieceBytes, '\0');
  const absl::Time deadline = SteadyNow() + kDiscardTimeout;
  while (ReadPiece(piece, deadline) > 0) {
  }
}

int Exchange::ReadPiece(std::string& piece, absl::Time deadline) {
  if (SteadyNow() >= deadline || state_.client.was_cut_off()) return -1;
  // `mg_read` goes on until its buffer is full, for as long as bytes trickle in.
  state_.client.Await(Client::Owes::kBody, deadline);
  const int count = mg_read(connection_, piece.data(), piece.size());
  state_.client.Await(Client::Owes::kNothing);
  return count;
}

absl::Status Exchange::CheckHead() const {
  if (mg_get_request_info(connection_)->num_headers <= kMaxHeaders) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the request has more than ", kMaxHeaders, " headers"));
}

std::vector<std::pair<std::string, std::string>> Exchange::Query() const {
  std::vector<std::pair<std::string, std::string>> parameters;
  const char* query = mg_get_request_info(connection_)->query_string;
  for (const absl::string_view parameter :
       absl::StrSplit(absl::NullSafeStringView(query), '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(parameter, absl::MaxSplits('=', 1));
    parameters.emplace_back(FormDecoded(parts.first), FormDecoded(parts.second));
  }
  return parameters;
}

std::string Exchange::Header(const std::string& name) const {
  const auto header = headers_.find(name);
  return header == headers_.end() ? "" : header->second;
}

absl::Status Exchange::Allow(std::initializer_list<absl::string_view> methods) {
  if (std::ranges::find(methods, absl::string_view(method_)) != methods.end()) {
    return absl::OkStatus();
  }
  allowed_methods_ = absl::StrJoin(methods, ", ");
  return WithReason(
      absl::InvalidArgumentError(absl::StrCat(Abbreviate(path_, 200), " takes ",
                                              absl::StrJoin(methods, " or "), ", not ", method_)),
      reasons::kMethodNotAllowed);
}

absl::Status Exchange::ReadBody(int64_t max_bytes,
                                absl::FunctionRef<absl::Status(absl::string_view)> on_piece) {
  if (!body_unread_) return absl::OkStatus();
  const int64_t declared = mg_get_request_info(connection_)->content_length;
  if (declared > max_bytes) return TooLarge("the body", declared, max_bytes);
  if (std::exchange(body_withheld_, false)) RETURN_IF_ERROR(Write("HTTP/1.1 100 Continue\r\n\r\n"));
  const absl::Time deadline = SteadyNow() + kBodyTimeout;
  std::string piece(kPieceBytes, '\0');
  int64_t total = 0;
  int count = 0;
  while ((count = ReadPiece(piece, deadline)) > 0) {
    total += count;
    if (total > max_bytes) return TooLarge("the body so far", total, max_bytes);
    RETURN_IF_ERROR(on_piece({piece.data(), static_cast<size_t>(count)}));
  }
  const bool cut_off = state_.client.was_cut_off();
  if (cut_off || count < 0 || total < declared) {
    // No more of it will come.
    body_withheld_ = true;
    if (SteadyNow() >= deadline) {
      return absl::InvalidArgumentError("the body did not arrive within " +
                                        absl::FormatDuration(kBodyTimeout));
    }
    return cut_off ? Busy("it cannot wait for a body that comes so slowly")
                   : absl::InvalidArgumentError("the body broke off");
  }
  body_unread_ = false;
  return absl::OkStatus();
}

absl::StatusOr<std::string> Exchange::ReadJson(int64_t max_bytes) {
  if (!body_unread_) return "{}";
  const std::string type = Header("content-type");
  if (!absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(type.substr(0, type.find(';'))),
                              "application/json")) {
    return WithReason(
        absl::InvalidArgumentError("the body needs \"Content-Type: application/json\", not " +
                                   Quote(Abbreviate(type, 80))),
        reasons::kUnsupportedMediaType);
  }

  std::string json;
  RETURN_IF_ERROR(ReadBody(max_bytes, [&](absl::string_view piece) {
    // Counted as it arrives, so that a length alone takes nobody's room.
    json_bytes_.reset();
    json_bytes_ = state_.json_bytes.Take(std::ssize(json) + std::ssize(piece));
    absl::StrAppend(&json, piece);
    return json_bytes_ ? absl::OkStatus() : Busy("it holds too many large requests");
  }));
  // Windows' editors save a file with a byte order mark, and curl sends it as it is.
  json.erase(0, ByteOrderMarkLength(json));
  return json;
}

std::string Exchange::Head(Response& response) {
  status_ = response.status;
  if (!allowed_methods_.empty()) response.headers.emplace_back("Allow", allowed_methods_);
  const std::string wish = absl::AsciiStrToLower(Header("connection"));
  const bool reusable = response.keep_alive && !is_old_ && !body_unread_ && CheckHead().ok() &&
                        (wish.empty() || absl::StrContains(wish, "keep-alive"));
  if (reusable) state_.kept = state_.kept_connections.Take();
  if (!state_.kept) {
    mg_disable_connection_keep_alive(connection_);
    response.headers.emplace_back("Connection", "close");
  }
  return HeadOf(response);
}

void Exchange::Send(Response response) {
  constexpr int kNotModified = 304;
  response.headers.emplace_back("Content-Length", absl::StrCat(response.body.size()));
  if (method_ == "HEAD" || response.status == kNotModified) response.body.clear();
  complete_ = Write(Head(response) + response.body).ok();
}

absl::Status Exchange::Begin(Response head) {
  streams_ = true;
  if (!is_old_) head.headers.emplace_back("Transfer-Encoding", "chunked");
  return Write(Head(head));
}

absl::Status Exchange::Continue(absl::string_view piece) {
  if (piece.empty()) return absl::OkStatus();
  return is_old_ ? Write(piece)
                 : Write(absl::StrCat(absl::Hex(piece.size()), "\r\n", piece, "\r\n"));
}

void Exchange::End() { complete_ = is_old_ || Write("0\r\n\r\n").ok(); }

absl::Status Exchange::Write(absl::string_view bytes) {
  for (size_t sent = 0; sent < bytes.size(); sent += kPieceBytes) {
    const absl::string_view piece = bytes.substr(sent, kPieceBytes);
    state_.client.Await(Client::Owes::kReading);
    const int written = mg_write(connection_, piece.data(), piece.size());
    state_.client.Await(Client::Owes::kNothing);
    if (written != std::ssize(piece)) return ClientGone();
  }
  return absl::OkStatus();
}

Quota::Share Exchange::TakePlace(Quota& quota) {
  Quota::Share place = quota.Take();
  state_.client.CountAgainst(place ? &quota : nullptr);
  if (!place) state_.clients.CutOffSlowBodies(quota);
  return place;
}

int Exchange::Socket() {
  if (!state_.socket) {
    state_.socket = state_.client.FindSocket();
    TuneForLongUse(*state_.socket);
  }
  return *state_.socket;
}

bool Exchange::ClientLeft() {
  // A socket that has been reset has no peer to be found by.
  pollfd watched{.fd = Socket(), .events = POLLRDHUP};
  return watched.fd < 0 || poll(&watched, 1, 0) > 0;
}

}  // namespace steadyhand::gateway
