#include "services/local/stack/gateway.h"

#include <civetweb.h>

#include <array>
#include <memory>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include "services/lib/base/status.h"
#include "services/lib/rpc/limits.h"

namespace steadyhand::local {
namespace {

// Returns the short body of a successful answer. libcurl would slow the start of every command.
absl::StatusOr<std::string> AskGateway(const std::string& url, absl::string_view method_and_path,
                                       absl::string_view headers, absl::Duration timeout) {
  [[maybe_unused]] static const unsigned initialized = mg_init_library(0);
  int port = 0;
  if (!absl::SimpleAtoi(url.substr(url.rfind(':') + 1), &port)) {
    return absl::FailedPreconditionError("the stack has no gateway");
  }
  std::array<char, 256> error{};
  const std::unique_ptr<mg_connection, decltype(&mg_close_connection)> connection(
      mg_connect_client("127.0.0.1", port, 0, error.data(), error.size()), mg_close_connection);
  const std::string request = absl::StrCat(method_and_path, " HTTP/1.0\r\n", headers, "\r\n");
  if (connection == nullptr || mg_write(connection.get(), request.data(), request.size()) < 0 ||
      mg_get_response(connection.get(), error.data(), error.size(),
                      static_cast<int>(absl::ToInt64Milliseconds(timeout))) < 0) {
    return absl::UnavailableError(absl::StrCat("cannot reach ", url, ": ", error.data()));
  }
  std::string body(4096, '\0');
  body.resize(std::max(0, mg_read(connection.get(), body.data(), body.size())));
  if (mg_get_response_info(connection.get())->status_code == 200) return body;
  return absl::UnavailableError(absl::StrCat(url, " answered ", body));
}

}  // namespace

bool GatewayIsServing(const std::string& url) {
  return AskGateway(url, "GET /healthz", "", rpc::kBriefTimeout).ok();
}

absl::StatusOr<std::string> ConsoleLink(const Endpoints& endpoints, const std::string& page) {
  ASSIGN_OR_RETURN(
      const std::string json,
      AskGateway(endpoints.gateway, "POST /auth/tickets",
                 "Authorization: Bearer " + endpoints.api_key + "\r\n", rpc::kCallTimeout));
  google::protobuf::Struct answer;
  if (!google::protobuf::util::JsonStringToMessage(json, &answer).ok() ||
      !answer.fields().contains("ticket")) {
    return absl::UnavailableError(endpoints.gateway + " gave no ticket");
  }
  return absl::StrCat(endpoints.gateway, "/#/", page,
                      "?ticket=", answer.fields().at("ticket").string_value());
}

}  // namespace steadyhand::local
