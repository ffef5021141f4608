#include "tests/integration/browser/site.h"

#include <civetweb.h>

#include <array>
#include <chrono>
#include <stdexcept>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/files.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

int Respond(mg_connection* connection, int status, const std::string& headers,
            const std::string& body) {
  const std::string response =
      absl::StrCat("HTTP/1.1 ", status, " -\r\n", headers, "\r\nContent-Length: ", body.size(),
                   "\r\nConnection: close\r\n\r\n", body);
  mg_write(connection, response.data(), response.size());
  return status;
}

}  // namespace

Site::Site() {
  mg_init_library(0);
  std::array<const char*, 5> options = {"listening_ports", "127.0.0.1:0", "num_threads", "24"};
  const mg_callbacks callbacks = {};
  server_ = mg_start(&callbacks, nullptr, options.data());
  if (server_ == nullptr) throw std::runtime_error("cannot serve the pages");
  const auto serve = [](mg_connection* connection, void* site) {
    return static_cast<Site*>(site)->Serve(connection);
  };
  mg_set_request_handler(server_, "/", serve, this);
  mg_server_port port = {};
  mg_get_server_ports(server_, 1, &port);
  port_ = std::to_string(port.port);
}

Site::~Site() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ending_.notify_all();
  mg_stop(server_);
}

std::vector<Site::Request> Site::Requests(const std::string& part) {
  const std::lock_guard lock(mutex_);
  std::vector<Request> found = requests_;
  std::erase_if(found, [&](const Request& one) { return !absl::StrContains(one.url, part); });
  return found;
}

std::vector<std::string> Site::Notes() {
  std::vector<std::string> notes;
  for (const Request& request : Requests("/note")) notes.push_back(request.body);
  return notes;
}

void Site::Cue(const std::string& cue) {
  const std::lock_guard lock(mutex_);
  cue_ = cue;
}

int Site::Serve(mg_connection* connection) {
  const mg_request_info& info = *mg_get_request_info(connection);
  const std::string path = info.local_uri;
  const std::string query = info.query_string == nullptr ? "" : info.query_string;
  Request request{absl::StrCat("http://", mg_get_header(connection, "Host"), path,
                               query.empty() ? "" : "?", query)};
  for (int i = 0; i < info.num_headers; ++i) {
    absl::StrAppend(&request.headers, info.http_headers[i].name, ": ", info.http_headers[i].value,
                    "\n");
  }
  request.body.resize(std::max<long long>(info.content_length, 0));
  mg_read(connection, request.body.data(), request.body.size());
  {
    std::unique_lock lock(mutex_);
    requests_.push_back(request);
    if (path == "/cue") return Respond(connection, 200, "Cache-Control: no-store", cue_);
    if (path == "/hang") ending_.wait(lock, [&] { return ended_; });
    if (path == "/slow")
      ending_.wait_for(lock, std::chrono::milliseconds(600), [&] { return ended_; });
  }
  const std::string text = "Content-Type: text/plain";
  if (path == "/slow") return Respond(connection, 200, text, "42 orders");
  if (path == "/note") return Respond(connection, 204, text, "");
  if (path == "/echo") return Respond(connection, 200, text, request.url + "\n" + request.headers);
  if (path == "/to") return Respond(connection, 302, "Location: " + query, "");
  if (path == "/keep") return Respond(connection, 302, "Location: /echo?" + query, "");
  if (path == "/report.csv") {
    return Respond(connection, 200, "Content-Disposition: attachment; filename=\"../q3.csv\"",
                   "a,b\n1,2\n");
  }
  const auto page = ReadFile(SourcePath("tests/integration/browser/pages" + path + ".html"));
  if (!page.ok()) return Respond(connection, 404, text, "no such page");
  const std::string start =
      "<!doctype html><script>const note = (text) => fetch('/note', {method: 'POST', body: "
      "text})</script>";
  return Respond(connection, 200, "Content-Type: text/html; charset=utf-8",
                 start + absl::StrReplaceAll(*page, {{"OTHER", other()}}));
}

}  // namespace steadyhand::testing
