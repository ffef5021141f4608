#include "services/lib/image/second_core.h"

#include <pthread.h>
#include <sched.h>

namespace steadyhand::image {
namespace {

struct Errand {
  const std::function<void()>& work;
  cpu_set_t every_core{};
};

void* Run(void* argument) {
  const auto& errand = *static_cast<const Errand*>(argument);
  sched_setaffinity(0, sizeof errand.every_core, &errand.every_core);
  errand.work();
  return nullptr;
}

}  // namespace

// In a virtual machine, Linux takes a sleeping core for a busy one, and leaves a new thread behind
// its parent for longer than a picture takes. So the thread is made to start elsewhere.
void RunOnTwoCores(const std::function<void()>& here, const std::function<void()>& there) {
  Errand errand{there};
  sched_getaffinity(0, sizeof errand.every_core, &errand.every_core);
  cpu_set_t other_cores = errand.every_core;
  CPU_CLR(sched_getcpu(), &other_cores);
  pthread_attr_t placing;
  pthread_attr_init(&placing);
  pthread_t thread{};
  const bool started =
      CPU_COUNT(&other_cores) > 0 &&
      pthread_attr_setaffinity_np(&placing, sizeof other_cores, &other_cores) == 0 &&
      pthread_create(&thread, &placing, Run, &errand) == 0;
  pthread_attr_destroy(&placing);
  here();
  if (started) pthread_join(thread, nullptr);
}

}  // namespace steadyhand::image
