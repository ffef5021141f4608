#include <sys/socket.h>

#include <future>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/files.h"
#include "services/lib/process/port.h"
#include "tests/integration/contract/suite/contract.h"
#include "tests/integration/contract/x_stages.h"

namespace steadyhand::testing {
namespace {

constexpr absl::StatusCode kDenied = absl::StatusCode::kPermissionDenied;

TEST(VncSecurityTest, ChecksTheCertificateAndThePassword) {
  TigerStage stage("X509Vnc");
  const executor::VncOptions right = stage.options;
  const Credentials others;
  stage.options.ca_file = others.Path("ca-cert.pem");
  EXPECT_THAT(stage.TryToConnect(), IsError(kDenied, "certificate is not trusted"));

  stage.options = right;
  stage.options.address = absl::StrReplaceAll(right.address, {{"127.0.0.1", "localhost"}});
  EXPECT_THAT(stage.TryToConnect(), IsError(kDenied, "hostname mismatch"));

  stage.options = right;
  stage.options.password_file = others.Path("wrong");
  Must(WriteFile(stage.options.password_file, "guess"));
  EXPECT_THAT(stage.TryToConnect(), IsError(kDenied, "refused the login"));

  stage.options.password_file.clear();
  EXPECT_THAT(stage.TryToConnect(),
              IsError(kDenied, "offers TLS with a certificate and a password"));
  stage.options = right;
  EXPECT_EQ(ColourAt(*stage.Connect(), {500, 500}), Stage::kBackground);
}

TEST(VncSecurityTest, NeverSettlesForLessThanItWasGiven) {
  // TLSVnc is TLS with no certificate.
  for (const std::string security : {"None", "VncAuth,TLSVnc", "X509None"}) {
    SCOPED_TRACE(security);
    TigerStage stage(security);
    EXPECT_EQ(ColourAt(*stage.Connect(), {500, 500}), Stage::kBackground);
    if (stage.options.password_file.empty()) {
      stage.options.password_file = stage.credentials.Path("password");
      EXPECT_THAT(stage.TryToConnect(), IsError(kDenied, "but the server offers"));
    }
    stage.options.ca_file = stage.credentials.Path("ca-cert.pem");
    EXPECT_THAT(stage.TryToConnect(), IsError(kDenied, "but the server offers"));
  }
}

TEST(VncOptionsTest, NamesWhatIsWrong) {
  const TempDir folder;
  const std::filesystem::path empty = folder.path() / "empty";
  Must(WriteFile(empty, "\n"));
  const auto is_invalid = [](const char* words) {
    return IsError(absl::StatusCode::kInvalidArgument, words);
  };
  for (const char* address : {"vm", ":1", "vm:", "vm:0", "vm:65536", "::1:5900"})
    EXPECT_THAT(executor::CheckVncOptions({address}), is_invalid("is not HOST:PORT"));
  Must(executor::CheckVncOptions({"[::1]:5900"}));
  EXPECT_THAT(executor::CheckVncOptions({.address = "vm:1", .password_file = empty}),
              is_invalid("is empty"));
  EXPECT_THAT(executor::CheckVncOptions({.address = "vm:1", .ca_file = empty}), is_invalid("CA"));
}

TEST(VncKeyboardTest, RefusesMoreCharactersThanTheServerHasKeysFor) {
  TigerStage stage;
  const std::unique_ptr<executor::Desktop> desktop = stage.Connect();
  Must(desktop->Type(U"αβγ", {}).status);
  EXPECT_THAT(desktop->Type(U"aαδε", {}).status,
              IsError(absl::StatusCode::kFailedPrecondition, "character 4"));
  Must(desktop->Type(U"γε", {}).status);
  EXPECT_EQ(stage.AwaitText("αβγγε"), Quote("αβγγε"));
}

// Speaks RFB 3.3 from a script, as no real server does on demand.
class ScriptedServerTest : public ::testing::Test {
 protected:
  using Connected = absl::StatusOr<std::unique_ptr<executor::VncDesktop>>;

  // Returns once the client has been greeted with a 1x1 screen.
  std::future<Connected> Greet(absl::Duration timeout) {
    std::future<Connected> client = std::async(std::launch::async, [this, timeout] {
      return executor::ConnectToVnc(
          {.address = absl::StrCat("127.0.0.1:", port_), .reply_timeout = timeout},
          std::make_shared<std::set<keys::Keysym>>(), absl::ZeroDuration(), {});
    });
    if (process::AwaitReadable(listener_.get(), kStagePatience))
      socket_.Reset(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    Must(WriteAll(socket_.get(), "RFB 003.003\n"));
    Send("00000001 0001 0001 20180001 00ff00ff00ff 100800 000000 00000000");
    return client;
  }

  void Send(absl::string_view hex) const {
    // The client may have hung up.
    WriteAll(socket_.get(), absl::HexStringToBytes(absl::StrReplaceAll(hex, {{" ", ""}})))
        .IgnoreError();
  }

  // Updates: the screen is now 1x2, and then its pixels one by one.
  static constexpr char kOnlyTheSize[] = "00000001 0000 0000 0001 0002 ffffff21";
  static constexpr char kUpperPixel[] = "00000001 0000 0000 0001 0001 00000000 33221100";
  static constexpr char kLowerPixel[] = "00000001 0000 0001 0001 0001 00000000 66554400";

  const int port_ = Must(process::FreePort());
  const UniqueFd listener_ = ListenOn(port_);
  UniqueFd socket_;
};

TEST_F(ScriptedServerTest, GivesNoPictureUntilPixelsCoverTheScreen) {
  std::future<Connected> client = Greet(absl::Seconds(1));
  Send(kOnlyTheSize);
  const auto is_done = [&] {
    return client.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  // The lower pixel is the one that answers a probe.
  ASSERT_TRUE(Eventually([&] { return Send(kLowerPixel), is_done(); }));
  EXPECT_THAT(client.get(), IsError(absl::StatusCode::kUnavailable, "the VNC server at"));

  client = Greet(kStagePatience);
  Send(kOnlyTheSize);
  Send(kUpperPixel);
  ASSERT_TRUE(Eventually([&] { return Send(kLowerPixel), is_done(); }));
  const std::unique_ptr<executor::VncDesktop> desktop = Must(client.get());
  ASSERT_EQ(desktop->size(), (image::Size{1, 2}));
  const image::BitmapView picture = Must(desktop->Capture({0, 0, 1, 2}));
  EXPECT_EQ(picture.Row(0)[0], 0x33);
  EXPECT_EQ(picture.Row(1)[2], 0x44);

  Send("00000001 0000 0000 ffff ffff ffffff21");
  EXPECT_TRUE(Eventually([&] { return !desktop->connected(); }));
  EXPECT_THAT(desktop->Refresh(), IsError(absl::StatusCode::kUnavailable, "65535x65535"));
}

}  // namespace
}  // namespace steadyhand::testing
