#include <sys/socket.h>

#include <future>

#include <absl/strings/str_cat.h>

#include "services/executor/cdp/connection.h"
#include "services/executor/cdp/websocket.h"
#include "services/lib/base/files.h"
#include "services/lib/process/child.h"
#include "services/lib/process/port.h"
#include "tests/integration/faults/rig/tcp_proxy.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

// What a call gets from a browser whose answer has this result.
absl::StatusOr<Json> CallAnsweredWith(const std::string& result) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return absl::UnknownError("");
  const UniqueFd theirs(ends[1]);
  const std::jthread browser([&] {
    WriteAll(theirs.get(),
             absl::StrCat(R"({"id":1,"result":)", result, R"(,"sessionId":"s"})") + '\0')
        .IgnoreError();
  });
  cdp::Connection connection(cdp::OverPipe(UniqueFd(ends[0])), [](const cdp::Event&) {});
  return connection.Call("s", "Runtime.evaluate", {}, {.timeout = absl::Minutes(1)});
}

TEST(CdpConnectionTest, RefusesAnAnswerThatWouldCostTooMuchToParse) {
  const auto nested = [](int levels) {
    return std::string(levels, '[') + std::string(levels, ']');
  };
  std::string zeros;
  for (int i = 0; i < 3'000'000; ++i) zeros += "0,";
  const auto is_refused = IsError(absl::StatusCode::kResourceExhausted, "Ask for less");
  EXPECT_THAT(CallAnsweredWith(nested(1'000'000)), is_refused);
  EXPECT_THAT(CallAnsweredWith(nested(400)), is_refused);
  EXPECT_THAT(CallAnsweredWith("[" + zeros + "0]"), is_refused);
  EXPECT_EQ(Must(CallAnsweredWith(nested(399))).dump(), nested(399));
  const std::string text = "\"" + nested(500) + zeros + "\\";
  EXPECT_TRUE(Must(CallAnsweredWith(Json(text).dump())) == text);
}

TEST(CdpConnectionTest, LogsInAsItsUrlSaysAndChecksTheHandshake) {
  const int port = Must(process::FreePort());
  const UniqueFd listener = ListenOn(port);
  const std::string host = absl::StrCat("127.0.0.1:", port);
  auto client = std::async(std::launch::async, [&] {
    return cdp::OverWebSocket("ws://me:p%40ss@" + host + "/to?a=b#c", {}).status();
  });
  ASSERT_TRUE(process::AwaitReadable(listener.get(), absl::Minutes(1)));
  const UniqueFd peer(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  std::string request;
  for (char c = 0; !request.ends_with("\r\n\r\n") && recv(peer.get(), &c, 1, 0) == 1;) request += c;
  EXPECT_THAT(request, ::testing::StartsWith("GET /to?a=b HTTP/1.1\r\nHost: " + host + "\r\n"));
  EXPECT_THAT(request, ::testing::HasSubstr("\r\nAuthorization: Basic bWU6cEBzcw==\r\n"));
  Must(WriteAll(peer.get(), "HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: x\r\n\r\n"));
  EXPECT_THAT(client.get(), IsError(absl::StatusCode::kUnavailable, "the WebSocket's key"));
}

}  // namespace
}  // namespace steadyhand::testing
