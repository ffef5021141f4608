#pragma once

#include <string>
#include <vector>

#include "tests/integration/faults/rig/observer.h"
#include "tests/support/checks.h"

// Tasks for tests that strike at one chosen moment.
namespace steadyhand::testing {

// For the stand-in. A word in the task chooses what it does:
//   clicking   a click at (100, 100), and in a second step one at (200, 200)
//   typing     a long text, and in a second step a click at (200, 200)
//   endless    a few keys a step, for ever
//   tapping    one key, pressed a thousand times a step, for ever
//   waiting    a wait of five minutes
//   thinking   no answer
extern const std::string kScripts;

// With these flags the long text takes three seconds.
inline const std::vector<std::string> kSlowLogger = {"--key-delay-ms", "20"};

// The task's inputs as one string, and what that is once the task has succeeded.
std::string Received(const Observer& observer, const std::string& task);
inline constexpr char kAllOfClicking[] = "launchclick 100 100click 200 200";
std::string AllOfTyping();

// Returns once the task's application has received something, or throws.
void AwaitTyping(const Observer& observer, const std::string& task);

MATCHER_P(EndedAs, state, "") {
  *result_listener << "the result is " << arg.result().ShortDebugString();
  return arg.state() == state;
}

MATCHER_P(FailedAs, reason, "") {
  *result_listener << "the result is " << arg.result().ShortDebugString();
  return arg.state() == v1::SESSION_STATE_FAILED && arg.result().failure_reason() == reason;
}

}  // namespace steadyhand::testing
