#include "tests/integration/faults/rig/scripts.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace steadyhand::testing {
namespace {

// No stretch of it comes twice.
std::string LongText() {
  std::string text;
  for (int i = 10; i < 60; ++i) absl::StrAppend(&text, "n", i);
  return text;
}

}  // namespace

const std::string kScripts = R"(
conversations:
  - match: clicking
    turns:
      - calls: [{name: left_click, input: {coordinate: [100, 100]}}]
      - calls: [{name: left_click, input: {coordinate: [200, 200]}}]
      - text: Done.
  - match: typing
    turns:
      - calls: [{name: type, input: {text: )" +
                             LongText() + R"(}}]
      - calls: [{name: left_click, input: {coordinate: [200, 200]}}]
      - text: Done.
  - match: endless
    turns:
      - {repeat: forever, calls: [{name: type, input: {text: "n{round}"}}]}
  - match: tapping
    turns:
      - repeat: forever
        calls: [&taps {name: key, input: {text: a, repeat: 100}},
                *taps, *taps, *taps, *taps, *taps, *taps, *taps, *taps, *taps]
  - match: waiting
    turns:
      - calls: [{name: wait, input: {duration: 300}}]
      - text: Done.
  - match: thinking
    turns:
      - {text: Done., faults: [stall]}
)";

std::string Received(const Observer& observer, const std::string& task) {
  return absl::StrJoin(observer.Inputs(task), "");
}

std::string AllOfTyping() { return "launch" + LongText() + "click 200 200"; }

void AwaitTyping(const Observer& observer, const std::string& task) {
  if (!Eventually([&] { return observer.Inputs(task).size() > 1; }, absl::Minutes(2))) {
    throw std::runtime_error(task + " sends no input");
  }
}

}  // namespace steadyhand::testing
