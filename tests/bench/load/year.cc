#include "tests/bench/load/year.h"

#include <array>
#include <random>

#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>

#include "services/lib/base/crypto.h"
#include "services/lib/session/time.h"

namespace steadyhand::bench {
namespace {

constexpr int kRareSessions = 20;
constexpr int kUnfinishedSessions = 30;

struct Job {
  const char* team;
  // $0 is a number that no other session has, and $1 one of a thousand customers.
  const char* task;
};

constexpr std::array<Job, 6> kJobs = {{
    {"payables", "Post invoice $0 of supplier S$1 in the ledger and save it"},
    {"payables", "Match the payment $0 to the open invoice of S$1"},
    {"logistics", "Book the shipment $0 for customer C$1 and print its label"},
    {"sales", "Enter order $0 for customer C$1 in the CRM"},
    {"support", "Close ticket $0 and send customer C$1 the answer"},
    {"claims", "Open claim $0, check the policy of C$1 and approve it"},
}};
constexpr std::array kModels = {"sonnet", "sonnet", "sonnet", "opus", "gpt", "gemini"};
constexpr std::array kReasons = {v1::FAILURE_REASON_STEP_LIMIT, v1::FAILURE_REASON_STEP_LIMIT,
                                 v1::FAILURE_REASON_VERIFICATION_FAILED, v1::FAILURE_REASON_GAVE_UP,
                                 v1::FAILURE_REASON_DESKTOP_LOST};
constexpr std::array kUnfinishedStates = {v1::SESSION_STATE_QUEUED, v1::SESSION_STATE_RUNNING,
                                          v1::SESSION_STATE_WAITING};

class Dice {
 public:
  explicit Dice(int64_t seed) : random_(seed) {}

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  template <typename Choices>
  auto Pick(const Choices& choices) {
    return choices[random_() % choices.size()];
  }

 private:
  std::mt19937_64 random_;
};

void Describe(int64_t index, Dice& dice, v1::Session& session) {
  const Job job = dice.Pick(kJobs);
  const int64_t number = 1'000'000 + index;
  session.set_name("sessions/" + Sha256Hex(absl::StrCat(index)).substr(0, 20));
  session.set_creator(absl::StrCat("robot-", dice.Below(12)));
  v1::SessionSpec& spec = *session.mutable_spec();
  spec.add_goals()->set_task(absl::Substitute(job.task, number, dice.Below(1000)));
  spec.set_instructions(
      "Work only in the window that is open. If a dialog asks for something that the task does not "
      "give, do not guess: give up, and say what is missing. Never delete a record.");
  spec.mutable_model()->set_id(dice.Pick(kModels));
  spec.mutable_desktop()->set_pool("default");
  spec.mutable_limits()->set_max_steps(100);
  (*spec.mutable_labels())["team"] = job.team;
  (*spec.mutable_labels())["record"] = absl::StrCat(number);
}

// Of a hundred, 84 succeed, 3 are cancelled and 13 fail, one of them in doubt.
void Conclude(Dice& dice, v1::Session& session) {
  const int fate = dice.Below(100);
  v1::SessionResult& result = *session.mutable_result();
  result.set_message("The record is saved, and the list shows it with the right amount.");
  result.set_input_sent(true);
  if (fate < 84) {
    session.set_state(v1::SESSION_STATE_SUCCEEDED);
    session.set_goals_reached(1);
  } else if (fate < 87) {
    session.set_state(v1::SESSION_STATE_CANCELLED);
  } else {
    session.set_state(v1::SESSION_STATE_FAILED);
    result.set_failure_reason(dice.Pick(kReasons));
    if (fate == 99) result.set_commit(v1::COMMIT_IN_DOUBT);
  }
}

void MakeRare(v1::Session& session) {
  session.set_creator("auditor");
  session.set_legal_hold(true);
  session.set_state(v1::SESSION_STATE_FAILED);
  session.clear_goals_reached();
  session.mutable_result()->set_failure_reason(v1::FAILURE_REASON_RECORD_DIVERGED);
  v1::SessionSpec& spec = *session.mutable_spec();
  spec.mutable_goals(0)->set_task("Reverse the invoice");
  spec.mutable_model()->set_id("trial");
  (*spec.mutable_labels())["team"] = "audit";
}

}  // namespace

v1::Session SessionOfTheYear(int64_t index, int64_t count, absl::Time now) {
  Dice dice(index);
  v1::Session session;
  Describe(index, dice, session);
  const absl::Time created = now - absl::Hours(24 * 365) / count * (count - index);
  *session.mutable_create_time() = ToProto(created);
  // 50 events on average, at five a step.
  const int steps = 2 + dice.Below(16);
  session.set_steps(steps);
  session.set_last_sequence(5 * steps + 2 + dice.Below(2));
  session.mutable_usage()->set_input_tokens(int64_t{1400} * steps);
  session.mutable_usage()->set_output_tokens(int64_t{90} * steps);
  session.mutable_usage()->set_cost_micros(int64_t{12'750} * steps);
  if (count - index <= kUnfinishedSessions) {
    session.set_state(kUnfinishedStates[(count - index) % kUnfinishedStates.size()]);
    return session;
  }
  *session.mutable_start_time() = ToProto(created + absl::Seconds(1));
  *session.mutable_end_time() = ToProto(created + absl::Seconds(3) * steps);
  Conclude(dice, session);
  const int64_t gap = count / kRareSessions;
  if (index % gap == 0 && index / gap < kRareSessions) MakeRare(session);
  return session;
}

}  // namespace steadyhand::bench
