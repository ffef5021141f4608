#include "tests/integration/scaling/https_server.h"

#include <sys/socket.h>

#include <array>
#include <memory>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <openssl/ssl.h>

#include "services/lib/process/child.h"
#include "services/lib/process/port.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

using Halves = std::pair<std::string, std::string>;

Halves Halve(absl::string_view text, absl::string_view separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

std::shared_ptr<SSL_CTX> NewIdentity(const std::filesystem::path& folder) {
  const process::Finished made = Must(process::Run(
      {.arguments = {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                     "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=mock", "-addext",
                     "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "ca.crt"},
       .directory = folder},
      absl::Seconds(30)));
  if (made.status != 0) throw std::runtime_error(made.output);
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_use_certificate_file(context.get(), (folder / "ca.crt").c_str(), SSL_FILETYPE_PEM);
  SSL_CTX_use_PrivateKey_file(context.get(), (folder / "key").c_str(), SSL_FILETYPE_PEM);
  return context;
}

std::string DecodePercents(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); i += text[i] == '%' ? 3 : 1) {
    decoded += text[i] == '%' ? absl::HexStringToBytes(text.substr(i + 1, 2)).at(0) : text[i];
  }
  return decoded;
}

// Nothing until all of it has arrived.
std::optional<HttpsServer::Request> ParseRequest(const std::string& bytes) {
  if (bytes.find("\r\n\r\n") == std::string::npos) return std::nullopt;
  const auto [head, body] = Halve(bytes, "\r\n\r\n");
  const auto [start, headers] = Halve(head, "\r\n");
  const std::vector<std::string> words = absl::StrSplit(start, ' ');
  const auto [path, query] = Halve(words.at(1), "?");
  HttpsServer::Request request{
      .method = words[0], .path = path, .headers = {{"content-length", "0"}}, .body = body};
  for (const absl::string_view line : absl::StrSplit(headers, "\r\n")) {
    const auto [name, value] = Halve(line, ": ");
    request.headers[absl::AsciiStrToLower(name)] = value;
  }
  for (const absl::string_view parameter : absl::StrSplit(query, '&')) {
    const auto [name, value] = Halve(parameter, "=");
    request.query[name] = DecodePercents(value);
  }
  if (body.size() < std::stoul(request.headers["content-length"])) return std::nullopt;
  return request;
}

void AnswerOne(SSL_CTX* identity, const UniqueFd& socket,
               const std::function<HttpsServer::Response(HttpsServer::Request)>& handle) {
  const timeval patience{.tv_sec = 10};
  setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const std::unique_ptr<SSL, decltype(&SSL_free)> tls(SSL_new(identity), SSL_free);
  SSL_set_fd(tls.get(), socket.get());
  if (SSL_accept(tls.get()) != 1) return;
  std::string bytes;
  std::array<char, 4096> buffer{};
  for (int count = 0; (count = SSL_read(tls.get(), buffer.data(), buffer.size())) > 0;) {
    if (auto request = ParseRequest(bytes.append(buffer.data(), count))) {
      const auto [status, body] = handle(*std::move(request));
      const std::string answer =
          absl::StrCat("HTTP/1.1 ", status, " -\r\nContent-Length: ", body.size(),
                       "\r\nConnection: close\r\n\r\n", body);
      SSL_write(tls.get(), answer.data(), static_cast<int>(answer.size()));
      return;
    }
  }
}

}  // namespace

HttpsServer::HttpsServer(const std::filesystem::path& folder,
                         std::function<Response(Request)> handle)
    : port_(Must(process::FreePort())) {
  std::signal(SIGPIPE, SIG_IGN);
  UniqueFd listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address = process::LoopbackAddress(port_);
  const int on = 1;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(listener.get(), 16) != 0) {
    Must(absl::ErrnoToStatus(errno, "cannot listen"));
  }
  thread_ = std::jthread([identity = NewIdentity(folder), listener = std::move(listener),
                          handle = std::move(handle)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (!process::AwaitReadable(listener.get(), absl::Milliseconds(50))) continue;
      AnswerOne(identity.get(), UniqueFd(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)),
                handle);
    }
  });
}

}  // namespace steadyhand::testing
