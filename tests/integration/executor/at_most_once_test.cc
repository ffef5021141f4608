#include <cstring>

#include "services/lib/base/files.h"
#include "tests/integration/executor/executor_fixture.h"

namespace steadyhand::testing {
namespace {

class AtMostOnceTest : public ExecutorFixture {
 protected:
  void SetUp() override {
    Start();
    BeginSession();
  }

  // An action that lasts until OpenGate.
  std::string Gate() {
    return Shell("until [ -e " + (shared_.path() / "open").string() + " ]; do sleep 0.02; done");
  }
  void OpenGate() { Must(WriteFile(shared_.path() / "open", "")); }
};

TEST_F(AtMostOnceTest, ALostReplyAndARetryClickOnce) {
  const wire::PerformRequest request = batches_->Next({kClick, Gate(), Type("k")});
  std::stop_source hang_up;
  auto lost = PerformAside(request, hang_up.get_token());
  AwaitLogged("button-down");
  hang_up.request_stop();
  EXPECT_EQ(lost.get().status().code(), absl::StatusCode::kCancelled);
  OpenGate();
  AwaitLogged("key-down k");

  const wire::BatchReport report = Must(executor_->Perform(request));
  EXPECT_THAT(Outcomes(report), ElementsAre(kDone, kDone, kDone));
  EXPECT_FALSE(report.blobs().empty());
  Flush();
  EXPECT_THAT(Logged("button-down"), ElementsAre("button-down 1 300 200 -"));
  EXPECT_EQ(Logged("key-down k").size(), 1);
}

TEST_F(AtMostOnceTest, ConcurrentRepeatsClickOnceAndGetOneAnswer) {
  const wire::PerformRequest request = batches_->Next({kClick});
  std::vector<std::future<absl::StatusOr<wire::BatchReport>>> calls(8);
  for (auto& call : calls) call = PerformAside(request);
  const std::string answer = Must(executor_->Perform(request)).SerializeAsString();
  for (auto& call : calls) EXPECT_TRUE(Must(call.get()).SerializeAsString() == answer);
  Flush();
  EXPECT_EQ(Logged("button-down").size(), 1);
}

TEST_F(AtMostOnceTest, ARecordThatLostACommitDoesNotClickAgain) {
  wire::PerformRequest request = batches_->Next({kClick});
  Must(executor_->Perform(request));
  request.set_batch_hash("the same step, recorded anew");
  EXPECT_EQ(ReasonOf(executor_->Perform(request).status()), reasons::kRecordDiverged);
  EXPECT_EQ(ReasonOf(executor_->Acquire("sessions/first").status()), reasons::kRecordDiverged);
  Flush();
  EXPECT_EQ(Logged("button-down").size(), 1);
}

TEST_F(AtMostOnceTest, AHandOverInLongTypingFinishesTheTextOnceAndShutsOutTheOldOwner) {
  std::string text;
  for (int i = 0; text.size() < 4000; ++i) absl::StrAppend(&text, i);
  const wire::PerformRequest request = batches_->Next({Type(text), Gate()});
  std::stop_source hang_up;
  const auto first_owner = PerformAside(request, hang_up.get_token());
  AwaitLogged("key-down");
  hang_up.request_stop();

  wire::PerformRequest again = request;
  again.mutable_lease()->set_epoch(2);
  Must(executor_->Renew(again.lease()));
  auto second_owner = PerformAside(again);
  OpenGate();
  EXPECT_THAT(Outcomes(Must(second_owner.get())), ElementsAre(kDone, kDone));
  const absl::Status stale = executor_->Perform(Batches(*batches_).Next({kClick})).status();
  EXPECT_EQ(stale.code(), absl::StatusCode::kAborted);
  EXPECT_EQ(ReasonOf(stale), reasons::kStaleEpoch);

  Flush(2);
  std::string typed;
  for (const std::string& line : Logged("key-down")) typed += line[std::strlen("key-down ")];
  EXPECT_EQ(typed, text + "F");
  EXPECT_THAT(Logged("button-down"), IsEmpty());
}

TEST_F(AtMostOnceTest, ABatchThatArrivesAfterTheFenceSendsNothing) {
  EXPECT_EQ(Must(executor_->Fence(batches_->lease())).batch_hash(), "1");
  EXPECT_EQ(ReasonOf(executor_->Perform(Batches(*batches_).Next({kClick})).status()),
            reasons::kStaleEpoch);
  Flush(2);
  EXPECT_THAT(Logged("button-down"), IsEmpty());
}

TEST_F(AtMostOnceTest, AFenceCutsABatchShortAndLeavesNoKeyDown) {
  auto call = PerformAside(batches_->Next(
      {"key_down { keys: 'ctrl' }", "press_keys { keys: 'F2' hold { seconds: 300 } }", kClick}));
  AwaitLogged("key-down F2");
  const wire::BatchReport report = Must(executor_->Fence(batches_->lease()));
  EXPECT_THAT(Outcomes(report), ElementsAre(kDone, v1::OUTCOME_FAILED, kSkipped));
  EXPECT_EQ(Outcomes(Must(call.get())), Outcomes(report));
  AwaitLogged("key-up Control_L");
  EXPECT_THAT(Logged("key-up F2"), ::testing::Not(IsEmpty()));
  EXPECT_THAT(Logged("button-down"), IsEmpty());
}

TEST_F(AtMostOnceTest, AnExecutorRestartedAtTheSameAddressKnowsNoLease) {
  const wire::PerformRequest request = batches_->Next({kClick});
  Must(executor_->Perform(request));
  const std::string address = executor_->address();
  executor_->child().Stop(SIGKILL, absl::Minutes(1));
  Start({}, address);
  ASSERT_TRUE(executor_->Becomes(v1::EXECUTOR_STATE_IDLE));

  const absl::Status status = executor_->Perform(request).status();
  EXPECT_EQ(status.code(), absl::StatusCode::kFailedPrecondition);
  EXPECT_EQ(ReasonOf(status), reasons::kDesktopLost);
  BeginSession();
  EXPECT_EQ(ReasonOf(executor_->Perform(request).status()), reasons::kDesktopLost);
}

}  // namespace
}  // namespace steadyhand::testing
