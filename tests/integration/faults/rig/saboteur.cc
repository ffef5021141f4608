#include "tests/integration/faults/rig/saboteur.h"

#include <fstream>

#include <absl/time/clock.h>

#include "tests/support/checks.h"

namespace steadyhand::testing {

void Saboteur::Inflict(const Fault& fault) {
  absl::SleepFor(fault.lead);
  Program* victim = nullptr;
  const auto take_victim = [&](const Passage& passage) {
    victim = TakeVictim(fault, passage);
    return victim != nullptr;
  };
  // With no boundary it catches nothing.
  Hold hold(cluster_.network(), fault.boundary, take_victim);
  if (!fault.boundary.empty()) {
    hold.Await();
  } else if (!Eventually([&] { return take_victim({}); }, absl::Minutes(2))) {
    throw std::runtime_error("no victim came free");
  }
  Note(fault, *victim);
  EXPECT_NE(victim->pid(), 0) << victim->name() << " has died by itself";

  const absl::Time start = absl::Now();
  Strike(fault, *victim, hold);

  const std::lock_guard lock(mutex_);
  victims_.erase(victim);
  if (fault.harm == Harm::kKill || fault.duration > kExecutorPatience)
    losses_.push_back({victim, start, absl::Now()});
}

Program* Saboteur::TakeVictim(const Fault& fault, const Passage& passage) {
  Program* victim = &cluster_.postgres();
  if (fault.role != Role::kPostgres) {
    std::deque<Program>& tier = fault.role == Role::kPlanner    ? cluster_.planners()
                                : fault.role == Role::kRecorder ? cluster_.recorders()
                                                                : cluster_.executors();
    victim = &tier[fault.replica % tier.size()];
    for (Program& party : tier) {
      if (&party == passage.caller || &party == passage.callee) victim = &party;
    }
  }
  const std::lock_guard lock(mutex_);
  return victims_.insert(victim).second ? victim : nullptr;
}

void Saboteur::Note(const Fault& fault, const Program& victim) {
  const std::lock_guard lock(mutex_);
  ++tally_[fault.Kind()];
  std::ofstream(cluster_.LogPath("faults"), std::ios::app)
      << absl::Now() << ' ' << fault.Kind() << " (" << victim.name() << ") for " << fault.duration
      << ' ' << fault.boundary << '\n';
}

void Saboteur::Strike(const Fault& fault, Program& victim, Hold& hold) {
  switch (fault.harm) {
    case Harm::kDrop:
      return hold.Drop();
    case Harm::kOvertake:
      return Overtake(victim, hold);
    case Harm::kKill:
      victim.Kill();
      // As if it had died just before sending.
      if (fault.role == Role::kPlanner) hold.Drop();
      break;
    case Harm::kTerminate:
      victim.Terminate();
      break;
    case Harm::kFreeze:
      victim.Freeze();
      break;
    case Harm::kSilence:
      victim.set_link(Link::kSilent);
      break;
    case Harm::kRefuse:
      victim.set_link(Link::kRefusing);
      break;
  }
  // A frozen planner's call goes out when it wakes.
  if (fault.role != Role::kPlanner || fault.harm != Harm::kFreeze) hold.Pass();
  absl::SleepFor(fault.duration);
  if (fault.harm == Harm::kTerminate) victim.AwaitExit();
  victim.set_link(Link::kUp);
  victim.Wake();
  if (fault.harm == Harm::kKill || fault.harm == Harm::kTerminate) victim.Start();
  hold.Pass();
}

void Saboteur::Overtake(Program& executor, Hold& batch) {
  const auto here = [&](const Passage& passage) { return passage.callee == &executor; };
  Hold fence(cluster_.network(), "after Fence", here);
  const std::string session = Observer::StatusOf(executor).session().name();
  if (session.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    cancelled_.insert(session);
  }
  observer_.Cancel(session);
  // Another fault may be holding these very passages.
  const absl::Duration patience = absl::Seconds(10);
  if (!fence.Caught(patience)) return;
  Hold answer(cluster_.network(), "after Perform", here);
  batch.Pass();
  answer.Caught(patience);
}

bool Saboteur::Destroyed(const Program& executor, absl::Time from, absl::Time to) const {
  return std::ranges::any_of(losses_, [&](const Loss& loss) {
    return loss.executor == &executor && loss.from <= to && loss.to >= from;
  });
}

}  // namespace steadyhand::testing
