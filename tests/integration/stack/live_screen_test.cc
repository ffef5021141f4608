// The live screen, and the listings from which a person finds a session to watch.

#include <future>
#include <mutex>

#include <absl/synchronization/notification.h>

#include "services/lib/base/status.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;

class ScreenWatcher {
 public:
  // If `held` is given, it reads nothing more after its first frame until that is notified.
  ScreenWatcher(Deployment& product, const std::string& name, int planner,
                const absl::Notification* held = nullptr)
      : end_(std::async(std::launch::async, [=, this, &product] {
          return product.WatchScreen(name, planner, [&](const v1::LiveFrame& frame) {
            Keep(frame);
            if (held != nullptr) held->WaitForNotificationWithTimeout(absl::Minutes(1));
          });
        })) {}

  std::vector<v1::LiveFrame> frames() {
    const std::lock_guard lock(mutex_);
    return frames_;
  }
  bool Shows(const std::string& image) {
    return Eventually([&] { return !frames().empty() && frames().back().image() == image; });
  }
  absl::Status End() { return end_.get(); }

 private:
  void Keep(const v1::LiveFrame& frame) {
    const std::lock_guard lock(mutex_);
    frames_.push_back(frame);
  }

  std::mutex mutex_;
  std::vector<v1::LiveFrame> frames_;
  std::future<absl::Status> end_;
};

TEST(LiveScreenTest, ShowsEachChangeToEveryWatcherAndLeavesHeldInputAlone) {
  Deployment product({.planners = 2});
  const std::string name = product.Create(product.WithLogger(Deployment::Spec("", "mode: direct")));
  const std::string queued = product.Create(Deployment::Spec("", "mode: direct"));
  ScreenWatcher next(product, queued, 0);
  const std::string before =
      Must(product.Act(name, "actions: [{wait: {duration: 1s}}, {key_down: {keys: shift}}]"))
          .image();
  absl::Notification woken;
  ScreenWatcher stalled(product, name, 0, &woken);
  ScreenWatcher beside(product, name, 0);
  ScreenWatcher elsewhere(product, name, 1);
  for (ScreenWatcher* watcher : {&stalled, &beside, &elsewhere})
    EXPECT_TRUE(watcher->Shows(before));
  Must(product.Act(name, "actions: {wait: {duration: 300ms}}"));
  EXPECT_EQ(beside.frames().size(), 1) << "nothing has changed";
  EXPECT_THAT(product.Inputs("key-up"), ::testing::IsEmpty());

  const std::string after =
      Must(product.Act(name,
                       "actions: [{move: {target: {point: {x: 7, y: 9}}}},"
                       "{launch: {command: [xterm, -e, cat]}}, {wait: {duration: 2s}}]"))
          .image();
  EXPECT_NE(after, before);
  EXPECT_TRUE(beside.Shows(after));
  EXPECT_TRUE(elsewhere.Shows(after));
  EXPECT_EQ(beside.frames().back().pointer().y(), 9);
  EXPECT_EQ(beside.frames().back().native_size().width(), 640);
  woken.Notify();
  EXPECT_TRUE(stalled.Shows(after));
  EXPECT_TRUE(next.frames().empty()) << "it has no desktop yet";

  EXPECT_THAT(product.List("states: running"), ElementsAre(name));
  EXPECT_THAT(product.List("states: [queued, running, failed]"), ElementsAre(queued, name));
  product.Cancel(name);
  for (ScreenWatcher* watcher : {&stalled, &beside, &elsewhere}) EXPECT_TRUE(watcher->End().ok());
  EXPECT_TRUE(Eventually([&] { return !next.frames().empty(); }));
  product.Cancel(queued);
  EXPECT_TRUE(next.End().ok());

  product.ActAs("ada", "[run, read]");
  const std::string predicts = product.Create(Parse<v1::SessionSpec>("mode: predict"));
  EXPECT_THAT(product.List("creator: ada"), ElementsAre(predicts));
  EXPECT_THAT(product.List("{creator: ada, states: cancelled}"), ElementsAre());
  // Its caller never sends a screenshot.
  ScreenWatcher unfed(product, predicts, 0);
  product.Cancel(predicts);
  EXPECT_TRUE(unfed.End().ok());
  EXPECT_TRUE(unfed.frames().empty());
}

}  // namespace
}  // namespace steadyhand::testing
