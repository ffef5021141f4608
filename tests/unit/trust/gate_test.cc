#include "services/lib/auth/gate.h"

#include <latch>
#include <thread>

#include <absl/time/clock.h>

#include "services/lib/auth/roles.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/session/time.h"
#include "steadyhand/internal/v1/journal.pb.h"
#include "steadyhand/v1/planner.pb.h"
#include "tests/support/checks.h"

namespace steadyhand::auth {
namespace {

using absl::StatusCode;
using testing::Eventually;
using testing::IsError;
using testing::Must;

class GateTest : public ::testing::Test {
 protected:
  // Any secret that starts with "good" is `key_`.
  Gate MakeGate(const KeyCache::Options& options = {}) {
    const auto find = [this](const std::string& sha256) -> absl::StatusOr<v1::ApiKey> {
      ++lookups_;
      RETURN_IF_ERROR(trouble_);
      for (const char* secret : {"good", "good-2", "good-3"}) {
        if (sha256 == Sha256Hex(secret)) return key_;
      }
      return absl::NotFoundError("no such key");
    };
    return Gate(find, options);
  }

  const v1::ListPoolsRequest request_;
  v1::ApiKey key_ = KeyWithEveryRole("ada");
  absl::Status trouble_;
  int lookups_ = 0;
};

TEST_F(GateTest, TakesOnlyABearerKey) {
  Gate gate = MakeGate();
  EXPECT_EQ(Must(gate.Admit("bearer  good", request_)).key().owner(), "ada");
  for (const char* header : {"", "good", "Basic good", "Bearer", "Bearer ", "Bearer good x"}) {
    EXPECT_EQ(gate.Admit(header, request_).status().code(), StatusCode::kUnauthenticated) << header;
  }
}

TEST_F(GateTest, RefusesEveryKeyWhereNoRoleIsDeclared) {
  Gate gate = MakeGate();
  const auto refused = IsError(StatusCode::kPermissionDenied, "no role is declared");
  EXPECT_THAT(gate.Admit("Bearer good", internal::v1::ReadBrakesRequest()), refused);
  EXPECT_THAT(gate.Admit("Bearer good", v1::Session()), refused);
}

TEST_F(GateTest, RemembersAKeyButNotItsAbsence) {
  Gate gate = MakeGate({.lifetime = absl::Hours(1)});
  for (int i = 0; i < 3; ++i) Must(gate.Admit("Bearer good", request_));
  EXPECT_EQ(lookups_, 1);
  for (int i = 0; i < 3; ++i) EXPECT_FALSE(gate.Admit("Bearer bad", request_).ok());
  EXPECT_EQ(lookups_, 4);
}

TEST_F(GateTest, ForgetsTheOldestKeyWhenFull) {
  Gate gate = MakeGate({.lifetime = absl::Hours(1), .capacity = 2});
  for (const char* header : {"Bearer good", "Bearer good-2", "Bearer good-3", "Bearer good-2"}) {
    Must(gate.Admit(header, request_));
  }
  EXPECT_EQ(lookups_, 3);
  Must(gate.Admit("Bearer good", request_));
  EXPECT_EQ(lookups_, 4);
}

TEST_F(GateTest, ARememberedKeyStillExpires) {
  Gate gate = MakeGate({.lifetime = absl::Hours(1)});
  *key_.mutable_expire_time() = ToProto(absl::Now() + absl::Milliseconds(100));
  EXPECT_TRUE(Eventually(
      [&] { return ReasonOf(gate.Admit("Bearer good", request_).status()) == "KEY_EXPIRED"; }));
  EXPECT_EQ(lookups_, 1);
}

TEST_F(GateTest, WhileKeysCannotBeReadNewCallsAreToldToRetryAndOpenOnesGoOn) {
  Gate gate = MakeGate({.lifetime = absl::ZeroDuration()});
  Pass open_call = Must(gate.Admit("Bearer good", request_));
  trouble_ = absl::DeadlineExceededError("the recorder is away");
  for (const char* header : {"Bearer good", "Bearer bad"}) {
    EXPECT_THAT(gate.Admit(header, request_), IsError(StatusCode::kUnavailable, "is away"));
  }
  EXPECT_TRUE(open_call.Renew().ok());
}

TEST_F(GateTest, AnOpenCallEndsWithItsKey) {
  Gate gate = MakeGate({.lifetime = absl::ZeroDuration()});
  Pass open_call = Must(gate.Admit("Bearer good", request_));
  EXPECT_TRUE(open_call.Renew().ok());
  *key_.mutable_revoke_time() = ToProto(absl::Now());
  EXPECT_THAT(open_call.Renew(), IsError(StatusCode::kUnauthenticated, "was revoked"));
}

TEST(KeyCacheTest, UnknownKeysWaitInLineAndAKnownOnePassesThem) {
  std::latch all_asking(KeyCache::kStrangersAtOnce);
  std::latch answer(1);
  const auto find = [&](const std::string& sha256) -> absl::StatusOr<v1::ApiKey> {
    if (sha256 != "slow") return v1::ApiKey();
    all_asking.count_down();
    answer.wait();
    return absl::NotFoundError("no such key");
  };
  KeyCache cache(find, {.lifetime = absl::ZeroDuration(), .patience = absl::Milliseconds(10)});
  Must(cache.Find("known"));
  std::vector<std::jthread> strangers(KeyCache::kStrangersAtOnce);
  for (std::jthread& thread : strangers)
    thread = std::jthread([&] { cache.Find("slow").IgnoreError(); });
  all_asking.wait();
  EXPECT_THAT(cache.Find("another"), IsError(StatusCode::kUnavailable, "too many"));
  EXPECT_TRUE(cache.Find("known").ok());
  answer.count_down();
  strangers.clear();
  EXPECT_TRUE(cache.Find("another").ok());
}

}  // namespace
}  // namespace steadyhand::auth
