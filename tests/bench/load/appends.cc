#include <atomic>
#include <deque>
#include <future>
#include <iostream>
#include <thread>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/session/names.h"
#include "tests/bench/load/load.h"
#include "tests/bench/load/step_writer.h"

namespace steadyhand::bench {
namespace {

constexpr absl::Duration kWarmUp = absl::Milliseconds(500);

// A planner's client, which like a planner hears of every commit.
struct Client {
  explicit Client(const std::string& address) : journal(address) {}

  planner::Journal journal;
  std::jthread watcher{[this](const std::stop_token& stop) {
    journal.WatchNotices([](const wire::Notice&) {}, stop);
  }};
};

std::string SizesOf(const wire::AppendRequest& append) {
  std::vector<size_t> events;
  std::vector<size_t> blobs;
  for (const std::string& event : append.events()) events.push_back(event.size());
  for (const wire::Blob& blob : append.blobs()) blobs.push_back(blob.data().size());
  return absl::StrCat(R"({"events": [)", absl::StrJoin(events, ","), R"(], "blobs": [)",
                      absl::StrJoin(blobs, ","), "]}");
}

// Returns the sizes of the last step.
absl::StatusOr<std::string> StepUntil(planner::Journal& journal, StepWriter& writer,
                                      std::atomic<int64_t>& appends, const std::stop_token& stop) {
  while (true) {
    writer.AddIntent();
    const wire::AppendRequest intent = writer.Take();
    RETURN_IF_ERROR(journal.Append(intent, {}));
    ++appends;
    writer.AddResults();
    const wire::AppendRequest results = writer.Take();
    RETURN_IF_ERROR(journal.Append(results, {}));
    ++appends;
    if (stop.stop_requested())
      return absl::StrCat("[", SizesOf(intent), ",", SizesOf(results), "]");
  }
}

}  // namespace

absl::Status AppendSteps(const Load& load) {
  std::deque<Client> clients;
  for (int i = 0; i < load.planners; ++i) clients.emplace_back(load.journal);
  const auto journal_of = [&](int session) -> planner::Journal& {
    return clients[session % load.planners].journal;
  };
  std::deque<StepWriter> writers;
  for (int i = 0; i < load.sessions; ++i) {
    ASSIGN_OR_RETURN(StepWriter writer,
                     StepWriter::Start(journal_of(i), NewSessionName(), absl::Now(), load.blobs));
    writers.push_back(std::move(writer));
  }

  std::atomic<int64_t> appends = 0;
  std::stop_source enough;
  std::deque<std::future<absl::StatusOr<std::string>>> runs;
  for (int i = 0; i < load.sessions; ++i) {
    runs.push_back(std::async(std::launch::async, [&, i] {
      return StepUntil(journal_of(i), writers[i], appends, enough.get_token());
    }));
  }
  Pause(kWarmUp, {});
  const int64_t before = appends;
  const absl::Time start = SteadyNow();
  Pause(absl::Seconds(load.seconds), {});
  const auto counted = static_cast<double>(appends - before);
  const double rate = counted / absl::ToDoubleSeconds(SteadyNow() - start);
  enough.request_stop();

  std::string sizes;
  for (int i = 0; i < load.sessions; ++i) {
    ASSIGN_OR_RETURN(sizes, runs[i].get());
    // This is refused unless the log holds every append that was counted.
    writers[i].AddEnd();
    RETURN_IF_ERROR(journal_of(i).Append(writers[i].Take(), {}));
  }
  std::cout << R"({"rate": )" << rate << R"(, "step": )" << sizes << "}\n";
  return absl::OkStatus();
}

absl::Status RecordSession(const Load& load, const std::string& name, int steps) {
  constexpr int kStepsInAnAppend = 20;
  constexpr int kStepsToARefusal = 1000;
  planner::Journal journal(load.journal);
  const absl::Time created = absl::Now() - absl::Hours(24 * 365);
  ASSIGN_OR_RETURN(StepWriter writer, StepWriter::Start(journal, name, created, load.blobs));
  for (int step = 1; step <= steps; ++step) {
    writer.AddIntent();
    writer.AddResults();
    if (step % kStepsToARefusal == 0) writer.AddRefusal();
    if (step % kStepsInAnAppend == 0) RETURN_IF_ERROR(journal.Append(writer.Take(), {}));
  }
  writer.AddEnd();
  return journal.Append(writer.Take(), {});
}

}  // namespace steadyhand::bench
