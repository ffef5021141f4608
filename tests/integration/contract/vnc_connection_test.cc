#include <sys/socket.h>

#include <future>
#include <map>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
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

TEST(VncClipboardTest, CarriesTheLongestText) {
  TigerStage stage("None");
  const std::unique_ptr<executor::Desktop> desktop = stage.Connect();
  for (char letter = 'a'; letter <= 'z'; ++letter)
    Must(desktop->WriteClipboard(std::string(256 << 10, letter)));
  EXPECT_TRUE(stage.Paste() == std::string(256 << 10, 'z'));
}

// Speaks RFB from a script, as no real server does on demand.
class ScriptedServerTest : public ::testing::Test {
 protected:
  using Connected = absl::StatusOr<std::unique_ptr<executor::VncDesktop>>;

  // Returns once the client has connected.
  std::future<Connected> Dial(absl::Duration timeout) {
    std::future<Connected> client = std::async(std::launch::async, [this, timeout] {
      return executor::ConnectToVnc({.address = absl::StrCat("127.0.0.1:", port_),
                                     .ca_file = ca_file_,
                                     .reply_timeout = timeout},
                                    std::make_shared<std::set<keys::Keysym>>(),
                                    absl::ZeroDuration(), {});
    });
    if (process::AwaitReadable(listener_.get(), kStagePatience))
      socket_.Reset(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    return client;
  }

  // Also greets it, as "QEMU" with a 1x1 screen.
  std::future<Connected> Greet(absl::Duration timeout) {
    std::future<Connected> client = Dial(timeout);
    Must(WriteAll(socket_.get(), "RFB 003.003\n"));
    Send("00000001 0001 0001 20180001 00ff00ff00ff 100800 000000 00000004 51454d55");
    return client;
  }

  // Answers the client's probes with `update` until it has a result.
  Connected AnswerWith(absl::string_view update, std::future<Connected> client) const {
    Eventually([&] {
      Send(update);
      return client.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    return client.get();
  }

  void Send(absl::string_view hex) const {
    // The client may have hung up.
    WriteAll(socket_.get(), absl::HexStringToBytes(absl::StrReplaceAll(hex, {{" ", ""}})))
        .IgnoreError();
  }

  // What the client has sent since the last call.
  std::string Receive() const {
    std::string bytes(1 << 20, '\0');
    bytes.resize(
        std::max<ssize_t>(recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT), 0));
    return bytes;
  }

  // Updates: the screen is now 1x2, and then its pixels one by one.
  static constexpr char kOnlyTheSize[] = "00000001 0000 0000 0001 0002 ffffff21";
  static constexpr char kUpperPixel[] = "00000001 0000 0000 0001 0001 00000000 33221100";
  static constexpr char kLowerPixel[] = "00000001 0000 0001 0001 0001 00000000 66554400";

  const int port_ = Must(process::FreePort());
  const UniqueFd listener_ = ListenOn(port_);
  UniqueFd socket_;
  std::filesystem::path ca_file_;
};

TEST_F(ScriptedServerTest, GivesNoPictureUntilPixelsCoverTheScreen) {
  std::future<Connected> client = Greet(absl::Seconds(1));
  Send(kOnlyTheSize);
  // The lower pixel is the one that answers a probe.
  EXPECT_THAT(AnswerWith(kLowerPixel, std::move(client)),
              IsError(absl::StatusCode::kUnavailable, "the VNC server at"));

  client = Greet(kStagePatience);
  Send(kOnlyTheSize);
  Send(kUpperPixel);
  const auto desktop = Must(AnswerWith(kLowerPixel, std::move(client)));
  ASSERT_EQ(desktop->size(), (image::Size{1, 2}));
  const image::BitmapView picture = Must(desktop->Capture({0, 0, 1, 2}));
  EXPECT_EQ(picture.Row(0)[0], 0x33);
  EXPECT_EQ(picture.Row(1)[2], 0x44);

  Send("00000001 0000 0000 ffff ffff ffffff21");
  EXPECT_TRUE(Eventually([&] { return !desktop->connected(); }));
  EXPECT_THAT(desktop->Refresh(), IsError(absl::StatusCode::kUnavailable, "65535x65535"));
}

TEST_F(ScriptedServerTest, AsksAgainAfterAnUpdateWithoutRectangles) {
  const auto desktop = Must(AnswerWith(kUpperPixel, Greet(kStagePatience)));
  // The requests that follow each update end once the client has read all of them.
  Send("00000001 0000 0000 0001 0001 00000000 77777700");
  ASSERT_TRUE(Eventually([&] { return Must(desktop->Capture({0, 0, 1, 1})).Row(0)[0] == 0x77; }));
  const std::string request = absl::HexStringToBytes("03010000000000010001");
  for (int round = 0; round < 10; ++round) {
    Receive();
    Send("00000000");
    std::string received;
    ASSERT_TRUE(Eventually([&] {
      Must(desktop->AwaitDamage(absl::ZeroDuration(), {}));
      received += Receive();
      return absl::StrContains(received, request);
    }));
  }
  socket_.Reset();
}

TEST_F(ScriptedServerTest, AsksForNoNewerVencryptThanTheServerHas) {
  const Credentials credentials;
  ca_file_ = credentials.Path("ca-cert.pem");
  std::future<Connected> client = Dial(kStagePatience);
  Must(WriteAll(socket_.get(), "RFB 003.008\n"));
  Send("0113 0001");
  EXPECT_THAT(client.get(), IsError(absl::StatusCode::kFailedPrecondition, "VeNCrypt 0.2"));
  EXPECT_EQ(Receive(), "RFB 003.008\n\x13");
}

TEST_F(ScriptedServerTest, HangsUpOnWhatLibgvncWouldTrust) {
  for (const auto& [message, words] : std::map<std::string, std::string>{
           {"00000001 0000 0000 ffff ffff ffffff11", "a pointer of 65535x65535 pixels"},
           {"00000001 0000 0000 0001 0001 00000010 ffffffff", "4294967295 compressed bytes"},
           {"00000001 0000 0000 0001 0001 00000010 00000000", "0 compressed bytes for 1"},
           {"00000001 0000 0000 0001 0001 00000007", "the encoding 7"},
           {"ff01", "a message of type 255"}}) {
    std::future<Connected> client = Greet(kStagePatience);
    // A bell, a cut text, and an update with a pointer, the lights and a copy.
    Send("02 03000000 00000002 6869 00000003 0000 0000 0001 0001 ffffff11 00000000 80");
    Send("0000 0000 0001 0001 fffffefb 00 0000 0000 0001 0001 00000001 0000 0000" + message);
    EXPECT_THAT(client.get(), IsError(absl::StatusCode::kUnavailable, words));
  }

  std::future<Connected> client = Dial(kStagePatience);
  Must(WriteAll(socket_.get(), "RFB 003.008\n"));
  Send("0101 00000001 00000400");
  EXPECT_THAT(client.get(), IsError(kDenied, "refused the login"));
}

TEST_F(ScriptedServerTest, KeepsTheKeysForQemusOwnConsolesFromIt) {
  const auto desktop = Must(AnswerWith(kUpperPixel, Greet(kStagePatience)));
  const auto key = [](const char* name) { return Must(keys::ParseKey(name)); };
  Must(desktop->SetKey(key("ctrl"), executor::Stroke::kDown));
  Must(desktop->TapKey(key("2")));
  Must(desktop->SetKey(key("alt"), executor::Stroke::kDown));
  Must(desktop->TapKey(key("F2")));
  const uint64_t sent = desktop->inputs_sent();
  const auto is_refused = IsError(absl::StatusCode::kFailedPrecondition, "its own consoles");
  EXPECT_THAT(desktop->TapKey(key("2")), is_refused);
  EXPECT_THAT(desktop->SetKey(key("at"), executor::Stroke::kDown), is_refused);
  EXPECT_EQ(desktop->inputs_sent(), sent);
  socket_.Reset();
}

}  // namespace
}  // namespace steadyhand::testing
