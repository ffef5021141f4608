// Real servers and clients on loopback, in this process.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/wrappers.pb.h>
#include <grpcpp/impl/client_unary_call.h>

#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/process/port.h"
#include "services/lib/rpc/client.h"
#include "services/lib/rpc/server.h"
#include "services/local/trust/authority.h"
#include "steadyhand/v1/keys.grpc.pb.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::rpc {
namespace {

namespace fs = std::filesystem;
using absl::StatusCode;
using local::Authority;
using testing::Eventually;
using testing::IsError;
using testing::Must;

constexpr int kServing = 1;
constexpr int kNotServing = 2;

// The two wrappers have the encoding of the health service's messages.
absl::StatusOr<int> Ask(grpc::Channel& channel, const std::string& service = "",
                        const char* path = "/grpc.health.v1.Health/Check") {
  using Message = google::protobuf::MessageLite;
  google::protobuf::StringValue request;
  request.set_value(service);
  google::protobuf::Int32Value response;
  CallContext context({});
  absl::Status status = FromGrpc(grpc::internal::BlockingUnaryCall<Message, Message>(
      &channel, {path, grpc::internal::RpcMethod::NORMAL_RPC}, &context, request, &response));
  if (!status.ok()) return status;
  return response.value();
}

class TlsTest : public ::testing::Test {
 protected:
  fs::path Issue(const std::string& name, const Authority& authority) {
    fs::path folder = folder_.path() / absl::StrCat(++issued_);
    Must(authority.Issue(name, folder));
    return folder;
  }
  fs::path Issue(const std::string& name) { return Issue(name, authority_); }

  absl::Status Start(Server::Options options) {
    if (options.address.empty()) options.address = "127.0.0.1:0";
    ASSIGN_OR_RETURN(server_, Server::Start(options, {&service_}));
    return absl::OkStatus();
  }

  std::shared_ptr<grpc::Channel> Connect(const Credentials& credentials) {
    return Dial(absl::StrCat("localhost:", server_->port()), credentials);
  }
  bool Connects(const Credentials& credentials) { return Ask(*Connect(credentials)).ok(); }
  bool ConnectsAs(const fs::path& tls_dir, const char* server = kExecutorIdentity) {
    return Connects(Must(ServiceCredentials(tls_dir, server)));
  }

  static void Copy(const fs::path& from, const fs::path& to, const char* file) {
    Must(WriteFile(to / file, Must(ReadFile(from / file))));
  }

  testing::TempDir folder_;
  int issued_ = 0;
  const Authority authority_ = Must(Authority::Create());
  v1::Keys::Service service_;
  std::unique_ptr<Server> server_;
};

TEST_F(TlsTest, AnInternalPortAdmitsOnlyAPlannerOfItsOwnAuthority) {
  const fs::path own = Issue(kExecutorIdentity);
  Must(Start({.tls_dir = own}));
  EXPECT_TRUE(ConnectsAs(Issue(kPlannerIdentity)));
  for (const char* name : {kExecutorIdentity, kRecorderIdentity, "*.steadyhand.internal",
                           "planner.steadyhand.internal.example"}) {
    EXPECT_FALSE(ConnectsAs(Issue(name))) << name;
  }
  const fs::path foreign = Issue(kPlannerIdentity, Must(Authority::Create()));
  Copy(own, foreign, "ca.crt");
  EXPECT_FALSE(ConnectsAs(foreign));
  EXPECT_FALSE(Connects({}));
}

TEST_F(TlsTest, APlannerTalksOnlyToTheServiceThatItMeant) {
  const fs::path planner = Issue(kPlannerIdentity);
  Must(Start({.tls_dir = Issue(kExecutorIdentity)}));
  EXPECT_THAT(Ask(*Connect(Must(ServiceCredentials(planner, kRecorderIdentity)))),
              IsError(StatusCode::kUnavailable, "not that of recorder.steadyhand.internal"));
  Copy(Issue(kExecutorIdentity, Must(Authority::Create())), planner, "ca.crt");
  EXPECT_FALSE(ConnectsAs(planner));
}

TEST_F(TlsTest, BothEndsMoveToANewAuthorityWhileTheyRun) {
  const fs::path executor = Issue(kExecutorIdentity);
  const fs::path planner = Issue(kPlannerIdentity);
  const fs::path left_behind = Issue(kPlannerIdentity);
  Must(Start({.tls_dir = executor}));
  const Credentials credentials = Must(ServiceCredentials(planner, kExecutorIdentity));
  const auto open_connection = Connect(credentials);
  Must(Ask(*open_connection));

  // Caught between the key and its certificate, the server can shake no hands, but must recover.
  const Authority next = Must(Authority::Create());
  const fs::path renewed = Issue(kExecutorIdentity, next);
  Copy(renewed, executor, "tls.key");
  EXPECT_TRUE(Eventually([&] { return !Connects(credentials); }));
  Copy(renewed, executor, "tls.crt");
  Copy(renewed, executor, "ca.crt");
  Must(next.Issue(kPlannerIdentity, planner));
  EXPECT_TRUE(Eventually([&] { return Connects(credentials); }));

  Copy(renewed, left_behind, "ca.crt");
  EXPECT_FALSE(ConnectsAs(left_behind));
  EXPECT_TRUE(Ask(*open_connection).ok());
}

TEST_F(TlsTest, APublicPortShowsItsNewCertificate) {
  const fs::path served = Issue("localhost");
  const Credentials before = Must(CallerCredentials("", served / "ca.crt"));
  fs::remove(served / "ca.crt");
  Must(Start({.is_public = true, .tls_dir = served}));
  EXPECT_TRUE(Connects(before));
  EXPECT_FALSE(Ask(*Dial(absl::StrCat("127.0.0.1:", server_->port()), before)).ok());

  Must(Must(Authority::Create()).Issue("localhost", served));
  const Credentials after = Must(CallerCredentials("", served / "ca.crt"));
  EXPECT_TRUE(Eventually([&] { return Connects(after); }));
  EXPECT_FALSE(Connects(before));
}

TEST_F(TlsTest, FilesMayHaveAByteOrderMarkAndCrLf) {
  const fs::path server = Issue(kExecutorIdentity);
  const fs::path client = Issue(kPlannerIdentity);
  for (const fs::path& folder : {server, client}) {
    for (const char* file : {"tls.crt", "tls.key", "ca.crt"}) {
      const std::string pem = Must(ReadFile(folder / file));
      Must(WriteFile(folder / file, "\uFEFF" + absl::StrReplaceAll(pem, {{"\n", "\r\n"}})));
    }
  }
  Must(Start({.tls_dir = server}));
  EXPECT_TRUE(ConnectsAs(client));
}

TEST_F(TlsTest, BadFilesAreNamedAtTheStart) {
  const auto refused = [](const char* words) {
    return IsError(StatusCode::kInvalidArgument, words);
  };
  const fs::path folder = Issue(kExecutorIdentity);
  EXPECT_THAT(CheckIdentity(folder, kPlannerIdentity), refused("lacks the DNS name planner."));
  Must(WriteFile(folder / "ca.crt", "text"));
  EXPECT_THAT(Start({.tls_dir = folder}), refused("ca.crt holds no certificate"));
  Must(WriteFile(folder / "ca.crt", std::string("\xFF\xFE-\0", 4)));
  EXPECT_THAT(Start({.tls_dir = folder}), refused("ca.crt is in UTF-16"));
  Copy(Issue(kExecutorIdentity), folder, "tls.key");
  EXPECT_THAT(Start({.tls_dir = folder}), refused("tls.key is not the key of"));
  fs::remove(folder / "tls.key");
  EXPECT_THAT(Start({.tls_dir = folder}), refused("tls.key: No such file"));
  Must(authority_.Issue(kExecutorIdentity, folder, -absl::Minutes(1)));
  EXPECT_THAT(Start({.tls_dir = folder}), refused("tls.crt has expired"));
  EXPECT_THAT(CallerCredentials("two\nlines", ""), refused("one line"));
}

TEST_F(TlsTest, BeyondLoopbackAPortNeedsBothTlsAndAuthentication) {
  // Not a valid port, so that nothing ever listens beyond loopback here.
  const std::string open = "0.0.0.0:no-port";
  const fs::path tls = Issue(kExecutorIdentity);
  const auto refused = [](const char* words) {
    return IsError(StatusCode::kInvalidArgument, words);
  };
  EXPECT_THAT(Start({.address = open}), refused("without authentication"));
  EXPECT_THAT(Start({.address = open, .is_public = true, .tls_dir = tls}),
              refused("without authentication"));
  EXPECT_THAT(Start({.address = open, .is_public = true, .checks_keys = true}),
              refused("without TLS"));
}

TEST_F(TlsTest, TheProbesPortHasReadinessAndLivenessAndNothingElse) {
  const std::string address = absl::StrCat("127.0.0.1:", Must(process::FreePort()));
  Must(Start({.tls_dir = Issue(kExecutorIdentity), .health_address = address}));
  const auto probes = Dial(address);
  EXPECT_EQ(Must(Ask(*probes)), kNotServing);
  for (const bool ready : {true, false}) {
    server_->SetServing(ready);
    EXPECT_EQ(Must(Ask(*probes)), ready ? kServing : kNotServing);
    EXPECT_EQ(Must(Ask(*probes, "liveness")), kServing);
  }
  EXPECT_THAT(Ask(*probes, "", "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"),
              IsError(StatusCode::kUnimplemented, ""));
}

}  // namespace
}  // namespace steadyhand::rpc
