// The bytes of an HTTP connection, sent to a gateway in this process whose calls all fail.

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <sstream>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/gateway/http/server.h"
#include "services/gateway/router.h"
#include "services/lib/process/child.h"
#include "services/lib/process/port.h"
#include "services/lib/rpc/server.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

class LoneGateway {
 public:
  std::string Ask(absl::string_view request) const {
    const UniqueFd connection = Connect();
    SendAndEnd(connection, request);
    std::string answer;
    std::array<char, 4096> buffer;
    while (true) {
      Require(process::AwaitReadable(connection.get(), absl::Seconds(20)), "it hangs up", answer);
      const ssize_t count =
          TEMP_FAILURE_RETRY(read(connection.get(), buffer.data(), buffer.size()));
      if (count <= 0) return answer;
      answer.append(buffer.data(), count);
    }
  }

 private:
  UniqueFd Connect() const {
    const sockaddr_in address = process::LoopbackAddress(server_->port());
    while (true) {
      UniqueFd connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
      if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) ==
          0) {
        return connection;
      }
      // libFuzzer's signals interrupt calls.
      const int error = errno;
      Require(error == EINTR, "the gateway listens", std::strerror(error));
    }
  }

  // It refuses each call at once, whereas the gateway would wait for a server that is away.
  const std::unique_ptr<rpc::Server> refuser_ =
      RequireOk(rpc::Server::Start({.address = "127.0.0.1:0"}, {}));
  const std::string address_ = absl::StrCat("127.0.0.1:", refuser_->port());
  const gateway::Upstreams upstreams_ = RequireOk(gateway::Upstreams::Dial(address_, address_, {}));
  gateway::Router router_{gateway::Options(), upstreams_};
  const std::unique_ptr<gateway::HttpServer> server_ = RequireOk(gateway::HttpServer::Start(
      {.listen = "127.0.0.1:0",
       .handler = [this](gateway::Exchange& exchange) { router_.Answer(exchange); }}));
};

}  // namespace

void FuzzGateway(absl::string_view input) {
  // Never destroyed: its threads take seconds to stop.
  static const auto* const kGateway = new LoneGateway;
  const std::string answer = kGateway->Ask(input);
  if (answer.empty()) return;
  Require(absl::StartsWith(answer, "HTTP/1."), "the answer is HTTP", answer);
  Require(!absl::StartsWith(answer, "HTTP/1.1 500"), "bad input is no internal error", answer);
  const size_t body = answer.find("\r\n\r\n") + 4;
  Require(!absl::StrContains(answer.substr(0, body), "HttpOnly") ||
              absl::StrContains(answer.substr(0, body), "Max-Age=0"),
          "nobody is signed in without the planner's word", answer);
  if (absl::StartsWith(answer.substr(body), R"({"error")")) {
    // The answer to a further request may follow.
    Json error;
    std::istringstream(answer.substr(body)) >> error;
    Require(!TextMember(error["error"], "message").empty(), "an error has a cause", answer);
  }
}

}  // namespace steadyhand::fuzz
