#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/integration/browser/site.h"
#include "tests/integration/executor/executor_process.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

MATCHER_P2(Is, outcome, words, "") {
  *result_listener << arg.DebugString();
  return arg.outcome() == outcome && arg.message().find(words) != std::string::npos;
}
inline auto IsDone(const std::string& words = "") { return Is(v1::OUTCOME_DONE, words); }
inline auto IsFailed(const std::string& words) { return Is(v1::OUTCOME_FAILED, words); }
inline auto IsRefused(const std::string& words) { return Is(v1::OUTCOME_REFUSED, words); }

// Browser actions in protobuf's text format.
std::string At(const std::string& selector);
std::string GoTo(const std::string& url);
std::string ClickOn(const std::string& selector);
std::string FillIn(const std::string& selector, const std::string& value);
std::string Script(const std::string& source);

// The first ref after `words` in a reading.
std::string RefAfter(const std::string& reading, const std::string& words);

// An executor with a session on it, and a site for its browser.
class BrowserTest : public ::testing::Test {
 protected:
  void Start(std::vector<std::string> flags = {});
  // Ends the last one, if any.
  void BeginSession();

  // Adds fields, in the text format, to each later request.
  void Set(const std::string& fields);
  wire::PerformRequest Request(const std::string& action);
  // `action` is any `Action`, and `fields` are for this request alone.
  v1::ActionResult Perform(const std::string& action, const std::string& fields = "");
  // Performs a browser action, and checks that the result has a state and a picture.
  v1::ActionResult Try(const std::string& action, const std::string& fields = "");
  // The same, and it must be done.
  v1::ActionResult Do(const std::string& action, const std::string& fields = "");
  std::string Text(const std::string& selector = "");
  std::string Shell(const std::string& command);
  // Whether the message of `result`, or of a later one, has the words.
  bool IsSoonSaid(const v1::ActionResult& result, const std::string& words);
  void ExpectNote(const std::string& note);
  // As 0xRRGGBB, in the picture of the last result.
  int ColourAt(int x, int y) const;

  Site site_;
  TempDir dir_;
  std::optional<ExecutorProcess> executor_;
  std::optional<Batches> batches_;
  std::string session_;
  wire::PerformRequest common_;
  wire::BatchReport last_report_;
  // Of all reports, without their pictures.
  std::string record_;
};

}  // namespace steadyhand::testing
