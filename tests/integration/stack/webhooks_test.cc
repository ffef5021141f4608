// What a caller's own HTTP server is told, and which servers are told nothing.

#include <array>
#include <atomic>
#include <mutex>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <nlohmann/json.hpp>
#include <openssl/hmac.h>

#include "services/lib/base/files.h"
#include "services/stand_in_model/http/server.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// A loopback server that keeps what it is sent.
class Receiver {
 public:
  std::string url() const { return server_->url(); }
  std::string host() const { return url().substr(std::string("http://").size()); }
  void AnswerWith(int status, const std::string& location = "") {
    const std::lock_guard lock(mutex_);
    answer_ = {.status = status, .headers = {{"location", location}}};
  }
  std::vector<stand_in::HttpRequest> Requests() {
    const std::lock_guard lock(mutex_);
    return requests_;
  }
  bool Gets(size_t count) {
    return Eventually([&] { return Requests().size() >= count; });
  }

 private:
  const TempDir folder_;
  std::mutex mutex_;
  stand_in::HttpResponse answer_;
  std::vector<stand_in::HttpRequest> requests_;
  const std::unique_ptr<stand_in::Server> server_ =
      Must(stand_in::Server::Start({.listen = "127.0.0.1:0",
                                    .log = folder_.path() / "log",
                                    .max_body_bytes = 4096,
                                    .handler = [this](const stand_in::HttpRequest& request) {
                                      const std::lock_guard lock(mutex_);
                                      requests_.push_back(request);
                                      return answer_;
                                    }}));
};

class WebhooksTest : public ::testing::Test {
 protected:
  static constexpr char kKey[] = "the first key, of 28 letters";
  static constexpr char kNextKey[] = "the second key, of 29 letters";

  WebhooksTest() { Must(WriteFile(key_file_, "whsec_" + absl::Base64Escape(kKey) + "\n")); }

  std::string Config() const {
    return absl::StrCat("webhooks: {backoff: 20ms, allowed_hosts: ['", receiver_.host(),
                        "'], signing_key_file: ", key_file_.string(), "}");
  }

  static v1::SessionSpec SpecWith(const std::string& url, const std::string& yaml = "") {
    v1::SessionSpec spec = Deployment::Spec("A private task", yaml);
    spec.add_webhooks()->set_url(url);
    return spec;
  }

  static std::string SignatureBy(absl::string_view key, const stand_in::HttpRequest& request) {
    const std::string content =
        absl::StrCat(request.headers.at("webhook-id"), ".", request.headers.at("webhook-timestamp"),
                     ".", request.body);
    std::array<unsigned char, 32> mac{};
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
         reinterpret_cast<const unsigned char*>(content.data()), content.size(), mac.data(),
         nullptr);
    return "v1," + absl::Base64Escape(std::string(mac.begin(), mac.end()));
  }

  static bool OutboxEmpties(Deployment& product) {
    return Eventually([&] { return product.Sql("SELECT count(*) FROM deliveries") == "0\n"; });
  }

  static bool Logs(const Deployment& product, const std::string& words) {
    return Eventually([&] {
      return Must(ReadFile(product.dir() / "logs/planner-0.log")).find(words) != std::string::npos;
    });
  }

  const TempDir folder_;
  const std::filesystem::path key_file_ = folder_.path() / "key";
  Receiver receiver_;
};

TEST_F(WebhooksTest, AWaitAndTheEndArriveSignedAlsoAfterEveryPlannerWasRestarted) {
  Deployment product({.script = "conversations: [{turns: [{text: Private words.}]}]",
                      .config = Config(),
                      .planners = 2});
  const std::string name =
      product.Create(SpecWith(receiver_.url() + "/hook?a=b", "waits: {keep_open: true}"));
  ASSERT_TRUE(receiver_.Gets(1));
  ASSERT_TRUE(OutboxEmpties(product));
  ASSERT_EQ(receiver_.Requests().size(), 1);
  const stand_in::HttpRequest waiting = receiver_.Requests()[0];
  EXPECT_EQ(waiting.method + " " + waiting.path, "POST /hook");
  EXPECT_EQ(waiting.headers.at("webhook-signature"), SignatureBy(kKey, waiting));
  EXPECT_NEAR(std::stod(waiting.headers.at("webhook-timestamp")), absl::ToUnixSeconds(absl::Now()),
              300);
  const auto wait = nlohmann::json::parse(waiting.body);
  EXPECT_EQ(wait["type"], "session.waiting");
  EXPECT_EQ(wait["data"]["session"], name);
  EXPECT_EQ(wait["data"]["waitKind"], "WAIT_KIND_FOLLOW_UP");

  receiver_.AnswerWith(503);
  Must(product.Call<v1::Session>(Parse<v1::RespondRequest>(
      absl::StrCat("{name: ", name,
                   ", response: {decision: no}, wait_id: ", wait["data"]["waitId"].dump(), "}"))));
  ASSERT_TRUE(receiver_.Gets(3));
  product.Restart([&] {
    receiver_.AnswerWith(204);
    Must(WriteFile(key_file_, absl::StrCat("whsec_", absl::Base64Escape(kKey), "\nwhsec_",
                                           absl::Base64Escape(kNextKey))));
  });
  ASSERT_TRUE(OutboxEmpties(product));
  const std::vector<stand_in::HttpRequest> requests = receiver_.Requests();
  const stand_in::HttpRequest& last = requests.back();
  EXPECT_EQ(last.headers.at("webhook-signature"),
            SignatureBy(kKey, last) + " " + SignatureBy(kNextKey, last));
  EXPECT_NE(last.headers.at("webhook-id"), waiting.headers.at("webhook-id"));
  for (size_t i = 1; i < requests.size(); ++i) {
    EXPECT_EQ(requests[i].headers.at("webhook-id"), last.headers.at("webhook-id"));
    EXPECT_EQ(requests[i].body, last.body);
  }
  const auto end = nlohmann::json::parse(last.body);
  EXPECT_EQ(end["type"], "session.ended");
  EXPECT_EQ(end["data"]["state"], "SESSION_STATE_SUCCEEDED");
  EXPECT_EQ(end["data"]["sequence"], product.Get(name).last_sequence());
  EXPECT_THAT((std::vector{waiting.body, last.body}), Each(Not(HasSubstr("rivate"))));
}

TEST_F(WebhooksTest, OnlyAnAllowedHostIsCalled) {
  Receiver other;
  Deployment product({.config = Config()});
  const std::string allowed = receiver_.host();
  for (const std::string& url :
       {other.url(), std::string(), allowed, "ftp://" + allowed, "http://user@" + allowed,
        "http://" + allowed + "@" + other.host(), "http://" + allowed + "\\@" + other.host(),
        "http://" + other.host() + "#@" + allowed, "http://" + other.host() + "?@" + allowed,
        "http://" + other.host() + "/" + allowed, "http://" + allowed + "/\r\nHost: a",
        "http://" + allowed + "%2f@" + other.host(), "http:///" + allowed}) {
    EXPECT_THAT(product.TryCreate(SpecWith(url)),
                IsError(absl::StatusCode::kInvalidArgument, "webhooks: "))
        << url;
  }

  receiver_.AnswerWith(410);
  product.Run(SpecWith(receiver_.url()));
  EXPECT_TRUE(Logs(product, "gave a webhook up"));
  ASSERT_TRUE(OutboxEmpties(product));
  EXPECT_EQ(receiver_.Requests().size(), 1);

  receiver_.AnswerWith(307, other.url());
  product.Run(SpecWith(receiver_.url() + "/token-in-path"));
  ASSERT_TRUE(receiver_.Gets(3));

  size_t before = 0;
  product.Restart([&] {
    before = receiver_.Requests().size();
    const std::filesystem::path file = product.dir().parent_path() / "planner.yaml";
    Must(WriteFile(file, absl::StrReplaceAll(Must(ReadFile(file)), {{allowed, other.host()}})));
  });
  EXPECT_TRUE(Logs(product, allowed + " is not among"));
  EXPECT_EQ(receiver_.Requests().size(), before);
  EXPECT_THAT(other.Requests(), IsEmpty());
  EXPECT_THAT(Must(ReadFile(product.dir() / "logs/planner-0.log")),
              Not(HasSubstr("token-in-path")));
}

}  // namespace
}  // namespace steadyhand::testing
