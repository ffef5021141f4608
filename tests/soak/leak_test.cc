#include <algorithm>
#include <fstream>
#include <iostream>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/time/clock.h>

#include "tests/integration/faults/rig/observer.h"
#include "tests/integration/faults/rig/scripts.h"

namespace steadyhand::testing {
namespace {

// What a program and its descendants hold.
struct Footprint {
  int64_t memory_kib = 0;
  int descriptors = 0;
  int processes = 0;
  int shared_mappings = 0;
};

int CountLines(const std::filesystem::path& file, absl::string_view words) {
  int count = 0;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) count += int{absl::StrContains(line, words)};
  return count;
}

int CountEntries(const std::filesystem::path& folder) {
  std::error_code gone;
  return static_cast<int>(std::distance(std::filesystem::directory_iterator(folder, gone), {}));
}

Footprint FootprintOf(Program& program) {
  Footprint footprint;
  for (const pid_t pid : ProcessTree(program.pid())) {
    const std::filesystem::path proc = absl::StrCat("/proc/", pid);
    std::ifstream status(proc / "status");
    for (std::string word; status >> word;) {
      if (word == "RssAnon:" && status >> word) footprint.memory_kib += std::stol(word);
    }
    footprint.descriptors += CountEntries(proc / "fd");
    footprint.processes += 1;
    for (const char* kind : {"/memfd:", "/SYSV", "/dev/shm/"})
      footprint.shared_mappings += CountLines(proc / "maps", kind);
  }
  return footprint;
}

// The least of a second's samples, which leaves out what is just opening or closing.
Footprint FootprintAtRest(Program& program) {
  Footprint least = FootprintOf(program);
  for (int i = 0; i < 10; ++i) {
    absl::SleepFor(absl::Milliseconds(100));
    const Footprint sample = FootprintOf(program);
    least = {std::min(least.memory_kib, sample.memory_kib),
             std::min(least.descriptors, sample.descriptors),
             std::min(least.processes, sample.processes),
             std::min(least.shared_mappings, sample.shared_mappings)};
  }
  return least;
}

// Of the whole machine, because a leaked segment belongs to no process.
int CountSegments() { return CountLines("/proc/sysvipc/shm", "") - 1 + CountEntries("/dev/shm"); }

TEST(Soak, FiveHundredSessionsInARow) {
  const char* more = std::getenv("STEADYHAND_TEST_SESSIONS");
  const int sessions = more == nullptr ? 500 : std::stoi(more);
  // By then the pools and caches have filled.
  constexpr int kBaseline = 100;
  Cluster cluster({.script = kScripts, .planners = 1, .timers = "{}", .proxies = false});
  Observer observer(cluster);
  std::map<std::string, Footprint> baseline;
  int baseline_segments = 0;
  for (int done = 1; done <= sessions; ++done) {
    const std::string name = observer.Create(observer.Spec(absl::StrCat("clicking", done)));
    ASSERT_THAT(observer.AwaitEnd(name), EndedAs(v1::SESSION_STATE_SUCCEEDED));
    if (done % kBaseline != 0) continue;

    ASSERT_TRUE(observer.AllExecutorsBecomeIdle());
    const int segments = CountSegments();
    if (done == kBaseline) baseline_segments = segments;
    std::cout << "After " << done << " sessions: " << segments << " shared-memory segments\n";
    for (Program* program :
         {&cluster.planners()[0], &cluster.recorders()[0], &cluster.executors()[0]}) {
      const Footprint now = FootprintAtRest(*program);
      std::cout << absl::StrFormat(
                       "  %-10s %6d KiB, %3d descriptors, %2d processes, %2d shared mappings",
                       program->name(), now.memory_kib, now.descriptors, now.processes,
                       now.shared_mappings)
                << std::endl;
      const Footprint& first = baseline.try_emplace(program->name(), now).first->second;
      if (done + kBaseline <= sessions) continue;
      SCOPED_TRACE(program->name());
      // The slack is for the allocator, and for connections that come and go.
      EXPECT_LE(now.memory_kib, first.memory_kib + 4096);
      EXPECT_LE(now.descriptors, first.descriptors + 4);
      EXPECT_LE(now.processes, first.processes);
      EXPECT_LE(now.shared_mappings, first.shared_mappings);
    }
  }
  EXPECT_LE(CountSegments(), baseline_segments);
}

}  // namespace
}  // namespace steadyhand::testing
