#include "services/executor/computer/clipboard.h"

#include <absl/strings/str_cat.h>

#include "services/executor/computer/results.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/utf8.h"

namespace steadyhand::executor {
namespace {

constexpr size_t kMaxClipboardOutputBytes = size_t{32} << 10;
// Leaves room for the note between the two ends.
constexpr size_t kClipboardBytesAtEachEnd = kMaxClipboardOutputBytes / 2 - 64;

absl::Status CheckHasClipboard(const Desktop& desktop) {
  if (desktop.has_clipboard()) return absl::OkStatus();
  return absl::FailedPreconditionError("this desktop's clipboard cannot be reached.");
}

}  // namespace

absl::StatusOr<Performed> ReportClipboard(Desktop& desktop) {
  RETURN_IF_ERROR(CheckHasClipboard(desktop));
  ASSIGN_OR_RETURN(std::string text, desktop.ReadClipboard());
  Performed performed = Ended(v1::OUTCOME_DONE, text.empty() ? "The clipboard holds no text." : "");
  if (text.size() > kMaxClipboardOutputBytes) {
    const size_t head = StartOfCharacter(text, kClipboardBytesAtEachEnd);
    const size_t omitted = StartOfCharacter(text, text.size() - kClipboardBytesAtEachEnd) - head;
    // The scrubbing of secrets knows a cut by this note.
    text.replace(head, omitted, absl::StrCat("\n[... ", omitted, " bytes left out. ...]\n"));
    performed.result.set_omitted_output_bytes(static_cast<int64_t>(omitted));
  }
  performed.result.set_output(std::move(text));
  return performed;
}

absl::Status CheckForClipboard(const Desktop& desktop, std::string_view text) {
  RETURN_IF_ERROR(CheckHasClipboard(desktop));
  if (text.size() > kMaxClipboardBytes) {
    return absl::InvalidArgumentError(absl::StrCat("the text has ", text.size(),
                                                   " bytes, and the clipboard takes at most ",
                                                   kMaxClipboardBytes >> 10, " KiB."));
  }
  if (ToValidUtf8({text.data(), text.size()}) == text) return absl::OkStatus();
  return absl::InvalidArgumentError("the text for the clipboard is not valid UTF-8.");
}

absl::Status PutOnClipboard(Desktop& desktop, std::string_view text) {
  RETURN_IF_ERROR(CheckForClipboard(desktop, text));
  return desktop.WriteClipboard(text);
}

}  // namespace steadyhand::executor
