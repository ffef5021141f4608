#include "services/planner/http/client.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <curl/curl.h>
#include <openssl/evp.h>

#include "services/lib/base/percent.h"
#include "services/lib/base/wait.h"

namespace steadyhand::http {
namespace {

using CurlLong = long;  // NOLINT(google-runtime-int): what libcurl's variadic calls read.

constexpr size_t kMaxIdleConnections = 256;
constexpr size_t kMaxHeaders = 256;
constexpr CurlLong kConnectTimeoutSeconds = 30;
constexpr CurlLong kUploadBufferBytes = 256 << 10;

// The state of one request, which libcurl's callbacks share.
struct Transfer {
  const Request& request;
  ResponseHead& head;
  absl::FunctionRef<absl::Status(absl::string_view)> on_body;
  CURL* easy;
  size_t piece = 0;
  size_t offset = 0;
  absl::Time last_activity = SteadyNow();
  absl::Status failure;
  std::array<char, CURL_ERROR_SIZE> error{};
};

size_t ReadBody(char* buffer, size_t /*one*/, size_t capacity, Transfer* transfer) {
  transfer->last_activity = SteadyNow();
  size_t filled = 0;
  while (filled < capacity && transfer->piece < transfer->request.body.size()) {
    const absl::string_view piece = transfer->request.body[transfer->piece];
    const size_t count = piece.copy(buffer + filled, capacity - filled, transfer->offset);
    filled += count;
    transfer->offset += count;
    if (transfer->offset == piece.size()) {
      ++transfer->piece;
      transfer->offset = 0;
    }
  }
  return filled;
}

// libcurl starts over when a kept connection turns out to have been closed.
int RewindBody(Transfer* transfer, curl_off_t offset, int origin) {
  if (offset != 0 || origin != SEEK_SET) return CURL_SEEKFUNC_CANTSEEK;
  transfer->piece = transfer->offset = 0;
  return CURL_SEEKFUNC_OK;
}

size_t TakeHeader(char* data, size_t /*one*/, size_t size, Transfer* transfer) {
  transfer->last_activity = SteadyNow();
  CurlLong status = 0;
  curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
  transfer->head.status = static_cast<int>(status);
  const absl::string_view line(data, size);
  const size_t colon = line.find(':');
  if (colon != absl::string_view::npos && transfer->head.headers.size() < kMaxHeaders) {
    transfer->head.headers[absl::AsciiStrToLower(line.substr(0, colon))] =
        std::string(absl::StripAsciiWhitespace(line.substr(colon + 1)));
  }
  return size;
}

size_t TakeBody(char* data, size_t /*one*/, size_t size, Transfer* transfer) {
  transfer->last_activity = SteadyNow();
  transfer->failure = transfer->on_body({data, size});
  return transfer->failure.ok() ? size : 0;
}

// libcurl cannot hash a body that it reads in pieces, but takes the hash from this header.
std::string BodyHashHeader(const Request& request) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr);
  for (const absl::string_view piece : request.body) {
    EVP_DigestUpdate(hash.get(), piece.data(), piece.size());
  }
  std::string digest(EVP_MD_get_size(EVP_sha256()), '\0');
  EVP_DigestFinal_ex(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return "x-amz-content-sha256: " + absl::BytesToHexString(digest);
}

void Sign(CURL* easy, const std::string& url, const AwsSigning& aws) {
  curl_easy_setopt(easy, CURLOPT_AWS_SIGV4,
                   absl::StrCat("aws:amz:", aws.region, ":", aws.service).c_str());
  curl_easy_setopt(easy, CURLOPT_USERNAME, aws.key_id.c_str());
  curl_easy_setopt(easy, CURLOPT_PASSWORD, aws.secret.c_str());
  curl_easy_setopt(easy, CURLOPT_EXPECT_100_TIMEOUT_MS, CurlLong{1});
  // AWS signs the path encoded once more than it is sent. libcurl does so only from 8.14.
  constexpr unsigned kEncodesThePath = 0x080e00;
  const size_t path = url.find('/', url.find("//") + 2);
  if (curl_version_info(CURLVERSION_NOW)->version_num >= kEncodesThePath ||
      url.find('%', path) == std::string::npos) {
    return;
  }
  curl_easy_setopt(easy, CURLOPT_URL,
                   (url.substr(0, path) + PercentEncode(url.substr(path), "/")).c_str());
  curl_easy_setopt(easy, CURLOPT_REQUEST_TARGET, url.substr(path).c_str());
}

void Configure(Transfer& transfer, curl_slist* headers) {
  CURL* easy = transfer.easy;
  curl_off_t body_bytes = 0;
  for (const absl::string_view piece : transfer.request.body) {
    body_bytes += static_cast<curl_off_t>(piece.size());
  }
  curl_easy_setopt(easy, CURLOPT_URL, transfer.request.url.c_str());
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, transfer.request.method.c_str());
  if (body_bytes > 0) {
    curl_easy_setopt(easy, CURLOPT_POST, CurlLong{1});
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, body_bytes);
  }
  if (!transfer.request.ca_file.empty()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, transfer.request.ca_file.c_str());
    curl_easy_setopt(easy, CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!transfer.request.use_proxy) curl_easy_setopt(easy, CURLOPT_PROXY, "");
  if (!transfer.request.proxy.empty()) {
    curl_easy_setopt(easy, CURLOPT_PROXY, transfer.request.proxy.c_str());
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
  }
  if (!transfer.request.ca_file.empty()) {
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, transfer.request.ca_file.c_str());
  }
  if (transfer.request.aws) Sign(easy, transfer.request.url, *transfer.request.aws);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "steadyhand");
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, CurlLong{1});
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, CurlLong{1});
  curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, CurlLong{1});
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, kConnectTimeoutSeconds);
  curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, kUploadBufferBytes);
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer.error.data());
  curl_easy_setopt(easy, CURLOPT_READFUNCTION, ReadBody);
  curl_easy_setopt(easy, CURLOPT_READDATA, &transfer);
  curl_easy_setopt(easy, CURLOPT_SEEKFUNCTION, RewindBody);
  curl_easy_setopt(easy, CURLOPT_SEEKDATA, &transfer);
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, TakeHeader);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, TakeBody);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &transfer);
}

absl::Status Outcome(const Transfer& transfer, CURLcode code) {
  if (code == CURLE_OK || !transfer.failure.ok()) return transfer.failure;
  const char* cause = transfer.error[0] != 0 ? transfer.error.data() : curl_easy_strerror(code);
  const bool permanent = code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL ||
                         code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
  return permanent ? absl::FailedPreconditionError(cause) : absl::UnavailableError(cause);
}

absl::Status Drive(CURLM* multi, Transfer& transfer, const std::stop_token& stop) {
  const std::stop_callback wake(stop, [multi] { curl_multi_wakeup(multi); });
  const Request& request = transfer.request;
  const absl::Time deadline = SteadyNow() + request.timeout;
  while (!stop.stop_requested()) {
    int count = 0;
    if (const CURLMcode code = curl_multi_perform(multi, &count); code != CURLM_OK) {
      return absl::UnavailableError(curl_multi_strerror(code));
    }
    if (const CURLMsg* done = curl_multi_info_read(multi, &count)) {
      return Outcome(transfer, done->data.result);
    }
    const absl::Time now = SteadyNow();
    const absl::Time idle_deadline = transfer.last_activity + request.idle_timeout;
    if (now >= deadline) return absl::UnavailableError("the answer did not finish in time");
    if (now >= idle_deadline) {
      return absl::UnavailableError("nothing arrived for " +
                                    absl::FormatDuration(request.idle_timeout));
    }
    const absl::Duration wait = std::min({deadline - now, idle_deadline - now, absl::Seconds(1)});
    curl_multi_poll(multi, nullptr, 0, static_cast<int>(absl::ToInt64Milliseconds(wait)) + 1,
                    nullptr);
  }
  return absl::CancelledError("the call was interrupted");
}

}  // namespace

// A multi handle is what keeps a connection, and what can be woken.
struct Client::Connection {
  ~Connection() {
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
  }
  CURLM* multi = curl_multi_init();
  CURL* easy = curl_easy_init();
};

std::string PercentEncode(absl::string_view text, absl::string_view spared) {
  return PercentEncodeAllBut(text, absl::StrCat(kUnreservedInUrls, spared));
}

std::string ResponseHead::Header(const std::string& name) const {
  const auto header = headers.find(name);
  return header == headers.end() ? "" : header->second;
}

Client::Client() { curl_global_init(CURL_GLOBAL_DEFAULT); }
Client::~Client() = default;

std::unique_ptr<Client::Connection> Client::Borrow() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return std::make_unique<Connection>();
  std::unique_ptr<Connection> connection = std::move(idle_.back());
  idle_.pop_back();
  return connection;
}

absl::Status Client::Send(const Request& request, ResponseHead& head,
                          absl::FunctionRef<absl::Status(absl::string_view)> on_body,
                          const std::stop_token& stop) {
  // Without "Expect:", libcurl spends a round trip asking leave to send a large body. It would sign
  // that header, though, which it does not send.
  curl_slist* headers =
      curl_slist_append(nullptr, request.aws ? BodyHashHeader(request).c_str() : "Expect:");
  const absl::Cleanup free_headers = [&] { curl_slist_free_all(headers); };
  for (const std::string& header : request.headers) {
    if (std::ranges::any_of(header, absl::ascii_iscntrl)) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the header ", header.substr(0, header.find(':')), " holds a control character"));
    }
    headers = curl_slist_append(headers, header.c_str());
  }
  std::unique_ptr<Connection> connection = Borrow();
  Transfer transfer{request, head, on_body, connection->easy};
  Configure(transfer, headers);
  curl_multi_add_handle(connection->multi, connection->easy);
  absl::Status status = Drive(connection->multi, transfer, stop);
  curl_multi_remove_handle(connection->multi, connection->easy);
  curl_easy_reset(connection->easy);

  // After a failure the connection may be dead, which HTTP/2 would not show by itself.
  const std::lock_guard lock(mutex_);
  if (status.ok() && idle_.size() < kMaxIdleConnections) idle_.push_back(std::move(connection));
  return status;
}

}  // namespace steadyhand::http
