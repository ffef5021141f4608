#include "services/stand_in_model/http/connection.h"

#include <civetweb.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <filesystem>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/stand_in_model/http/delivery.h"

namespace steadyhand::stand_in {
namespace {

bool HasPeer(int fd, const mg_request_info& info) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  return getpeername(fd, address, &size) == 0 &&
         getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                     NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
         absl::StrCat(info.remote_port) == port.data() &&
         absl::string_view(info.remote_addr) == host.data();
}

// CivetWeb neither shows its sockets nor says when a client has left. Returns -1 if it has.
int SocketOf(const mg_request_info& info) {
  // A thread serves one connection for as long as that is open.
  thread_local int fd = -1;
  if (HasPeer(fd, info)) return fd;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    if (absl::SimpleAtoi(entry.path().filename().string(), &fd) && HasPeer(fd, info)) return fd;
  }
  return -1;
}

}  // namespace

int Connection::client_port() const { return mg_get_request_info(connection_)->remote_port; }

bool Connection::IsHealthCheck() const {
  const mg_request_info& info = *mg_get_request_info(connection_);
  return absl::StrCat(info.request_method, " ", info.local_uri) == "GET /health";
}

std::optional<HttpRequest> Connection::Read(int64_t max_body_bytes) {
  const mg_request_info& info = *mg_get_request_info(connection_);
  HttpRequest request{.method = info.request_method, .path = info.local_uri};
  if (info.query_string != nullptr) request.query = info.query_string;
  for (int i = 0; i < info.num_headers; ++i) {
    std::string& value = request.headers[absl::AsciiStrToLower(info.http_headers[i].name)];
    absl::StrAppend(&value, value.empty() ? "" : ",", info.http_headers[i].value);
  }
  if (request.headers.contains("expect")) Write("HTTP/1.1 100 Continue\r\n\r\n");
  if (info.content_length > 0 && info.content_length <= max_body_bytes) {
    request.body.reserve(info.content_length);
  }
  std::vector<char> buffer(size_t{64} << 10);
  int count = 0;
  while ((count = mg_read(connection_, buffer.data(), buffer.size())) > 0) {
    request.body_bytes += count;
    if (request.body_bytes <= max_body_bytes) request.body.append(buffer.data(), count);
  }
  if (count < 0 || request.body_bytes < info.content_length) {
    mg_disable_connection_keep_alive(connection_);
    return std::nullopt;
  }
  if (request.body_bytes > max_body_bytes) request.body.clear();
  return request;
}

void Connection::Send(const HttpResponse& response, absl::FunctionRef<void()> finishing) {
  const bool stalls = response.stall > absl::ZeroDuration();
  bool open = KeepSilent(response.delay) && response.status != 0;
  if (!stalls) finishing();
  open = open && SendStart(response) && KeepSilent(response.stall);
  if (stalls) finishing();
  open = open && !response.cut &&
         SendBody(absl::ClippedSubstr(response.body, response.break_at), response) &&
         (!response.streamed || Write("0\r\n\r\n"));
  if (!open) mg_disable_connection_keep_alive(connection_);
}

bool Connection::SendStart(const HttpResponse& response) {
  std::string head = absl::StrCat("HTTP/1.1 ", response.status, " ",
                                  mg_get_response_code_text(nullptr, response.status), "\r\n");
  for (const auto& [name, value] : response.headers) {
    absl::StrAppend(&head, name, ": ", value, "\r\n");
  }
  head += response.streamed ? "transfer-encoding: chunked\r\n\r\n"
                            : absl::StrCat("content-length: ", response.body.size(), "\r\n\r\n");
  const absl::string_view body = response.body;
  return Write(head) && SendBody(body.substr(0, response.break_at), response);
}

bool Connection::SendBody(absl::string_view bytes, const HttpResponse& response) {
  if (!response.streamed) return Write(bytes);
  std::mt19937_64 random(response.seed);
  for (const absl::string_view piece : SplitAwkwardly(bytes, random)) {
    if (!Write(absl::StrCat(absl::Hex(piece.size()), "\r\n", piece, "\r\n"))) return false;
  }
  return true;
}

bool Connection::Write(absl::string_view bytes) {
  if (bytes.empty()) return true;
  last_write_ = absl::Now();
  return mg_write(connection_, bytes.data(), bytes.size()) == static_cast<int>(bytes.size());
}

bool Connection::KeepSilent(absl::Duration duration) {
  if (duration <= absl::ZeroDuration()) return true;
  pollfd socket{.fd = SocketOf(*mg_get_request_info(connection_)), .events = POLLRDHUP};
  const timespec timeout = absl::ToTimespec(duration);
  return socket.fd >= 0 && ppoll(&socket, 1, &timeout, nullptr) <= 0;
}

}  // namespace steadyhand::stand_in
