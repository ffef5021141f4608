#include "services/executor/computer/results.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/refusal.h"

namespace steadyhand::executor {

void Remark(Performed& performed, absl::string_view sentence) {
  if (sentence.empty()) return;
  std::string& message = *performed.result.mutable_message();
  absl::StrAppend(&message, message.empty() ? "" : " ", ToValidUtf8(sentence),
                  absl::EndsWith(sentence, ".") ? "" : ".");
}

Performed Ended(v1::Outcome outcome, absl::string_view sentence) {
  Performed performed = {MakeResult(outcome)};
  Remark(performed, sentence);
  return performed;
}

Performed Refused(const absl::Status& why) { return {NothingSent(why.message())}; }

Performed StoppedBeforeItBegan() {
  return Ended(v1::OUTCOME_SKIPPED, "stopped on request before it began");
}

}  // namespace steadyhand::executor
