#include "services/executor/cdp/upgrade.h"

#include <poll.h>

#include <utility>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <openssl/sha.h>

#include "services/executor/cdp/json.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cdp {
namespace {

constexpr absl::Duration kConnectTimeout = absl::Seconds(30);
constexpr size_t kMaxAnswerBytes = size_t{64} << 10;

// Such as "ws", "user:password", "host:9222" and "/path?query".
struct Address {
  explicit Address(absl::string_view url) {
    url = url.substr(0, url.find('#'));
    scheme = std::string(url.substr(0, url.find("://")));
    url.remove_prefix(std::min(url.size(), scheme.size() + 3));
    host = std::string(url.substr(0, url.find_first_of("/?")));
    rest = std::string(url.substr(host.size()));
    if (!rest.starts_with('/')) rest.insert(0, "/");
    if (const size_t at = host.rfind('@'); at != std::string::npos) {
      login = host.substr(0, at);
      host.erase(0, at + 1);
    }
  }
  std::string AsHttp() const {
    return absl::StrCat(scheme.ends_with('s') && scheme != "ws" ? "https://" : "http://", login,
                        login.empty() ? "" : "@", host);
  }

  std::string scheme;
  std::string login;
  std::string host;
  std::string rest;
};

absl::Status Unreachable(absl::string_view cause) {
  return absl::UnavailableError(absl::StrCat("cannot reach the CDP endpoint: ", cause));
}

Curl NewCurl(const std::string& url) {
  [[maybe_unused]] static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  Curl curl(curl_easy_init());
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, long{absl::ToInt64Seconds(kConnectTimeout)});
  return curl;
}

absl::Status Perform(const Curl& curl, const std::stop_token& stop) {
  const curl_xferinfo_callback is_stopped = [](void* token, auto...) -> int {
    return static_cast<const std::stop_token*>(token)->stop_requested();
  };
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, is_stopped);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  const CURLcode code = curl_easy_perform(curl.get());
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 1L);
  return code == CURLE_OK ? absl::OkStatus() : Unreachable(curl_easy_strerror(code));
}

// Only the path is taken from the answer. A browser behind a proxy does not know the host by which
// it is reached, and must not be able to send us to another.
absl::StatusOr<std::string> AskForPath(const Address& address, const std::stop_token& stop) {
  const absl::string_view rest = address.rest;
  const absl::string_view path = rest.substr(0, rest.find('?'));
  const absl::string_view query = rest.substr(path.size());
  const Curl curl = NewCurl(absl::StrCat(
      address.AsHttp(), absl::StripSuffix(absl::StripSuffix(path, "/"), "/json/version"),
      "/json/version", query));
  std::string body;
  const curl_write_callback append = [](char* bytes, size_t, size_t count, void* to) -> size_t {
    return static_cast<std::string*>(to)->append(bytes, count).size() > kMaxAnswerBytes ? 0 : count;
  };
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  RETURN_IF_ERROR(Perform(curl, stop));
  const std::string url = TextMember(Json::parse(body, nullptr, false), "webSocketDebuggerUrl");
  if (url.empty() || url.find_first_of(" \r\n") != std::string::npos) {
    return Unreachable("its /json/version names no WebSocket, and says " +
                       Quote(Abbreviate(body, 200)));
  }
  const std::string found = Address(url).rest;
  return absl::StrCat(found, absl::StrContains(found, '?') ? "" : query);
}

std::string AuthorizationLine(const Curl& curl, const std::string& login) {
  if (login.empty()) return "";
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> plain(
      curl_easy_unescape(curl.get(), login.c_str(), 0, &size), curl_free);
  const std::string pair =
      absl::StrCat(absl::string_view(plain.get(), size), absl::StrContains(login, ':') ? "" : ":");
  return absl::StrCat("Authorization: Basic ", absl::Base64Escape(pair), "\r\n");
}

// What only a server that has understood the request answers to its key (RFC 6455, section 4.1).
std::string AcceptanceOf(const std::string& key) {
  const std::string text = key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const uint8_t*>(text.data()), text.size(),
       reinterpret_cast<uint8_t*>(digest.data()));
  return absl::Base64Escape(digest);
}

absl::Status Handshake(const Curl& curl, const Address& address, const std::stop_token& stop) {
  const std::string key = absl::Base64Escape(RandomHex(8));
  const std::string request =
      absl::StrCat("GET ", address.rest, " HTTP/1.1\r\nHost: ", address.host,
                   "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: "
                   "13\r\nSec-WebSocket-Key: ",
                   key, "\r\n", AuthorizationLine(curl, address.login), "\r\n");
  const absl::Time deadline = SteadyNow() + kConnectTimeout;
  absl::string_view unsent = request;
  std::string answer;
  while (!answer.ends_with("\r\n\r\n")) {
    if (SteadyNow() > deadline || stop.stop_requested() || answer.size() > kMaxAnswerBytes) {
      return Unreachable("it did not accept the WebSocket in time");
    }
    size_t count = 0;
    char byte = 0;
    const bool sending = !unsent.empty();
    // A byte at a time, since frames may follow.
    const CURLcode code = sending ? curl_easy_send(curl.get(), unsent.data(), unsent.size(), &count)
                                  : curl_easy_recv(curl.get(), &byte, 1, &count);
    if (code == CURLE_AGAIN) {
      pollfd ready{.fd = SocketOf(curl), .events = static_cast<short>(sending ? POLLOUT : POLLIN)};
      poll(&ready, 1, /*timeout=*/100);
    } else if (code != CURLE_OK || count == 0) {
      return Unreachable("it hung up");
    } else if (sending) {
      unsent.remove_prefix(count);
    } else {
      answer += byte;
    }
  }
  if (answer.starts_with("HTTP/1.1 101")) {
    return absl::StrContains(answer, AcceptanceOf(key))
               ? absl::OkStatus()
               : Unreachable("it did not return the WebSocket's key");
  }
  return Unreachable("it answered " + Quote(Abbreviate(answer.substr(0, answer.find('\r')), 100)));
}

}  // namespace

absl::StatusOr<Curl> Upgrade(const std::string& endpoint, const std::stop_token& stop) {
  Address address(endpoint);
  if (address.scheme.starts_with("http")) {
    ASSIGN_OR_RETURN(address.rest, AskForPath(address, stop));
  }
  Curl curl = NewCurl(address.AsHttp());
  curl_easy_setopt(curl.get(), CURLOPT_CONNECT_ONLY, 1L);
  RETURN_IF_ERROR(Perform(curl, stop));
  RETURN_IF_ERROR(Handshake(curl, address, stop));
  return curl;
}

int SocketOf(const Curl& curl) {
  curl_socket_t socket = CURL_SOCKET_BAD;
  curl_easy_getinfo(curl.get(), CURLINFO_ACTIVESOCKET, &socket);
  return socket;
}

}  // namespace steadyhand::cdp
