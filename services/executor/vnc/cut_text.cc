#include "services/executor/vnc/cut_text.h"

#include <absl/strings/str_cat.h>

#include "services/executor/desktop/desktop.h"
#include "services/lib/base/text.h"
#include "services/lib/base/utf8.h"

namespace steadyhand::executor::vnc {
namespace {

// TigerVNC drops a longer text without a word.
constexpr size_t kLongestCutText = 256 << 10;

}  // namespace

absl::StatusOr<std::string> ToCutText(std::string_view utf8) {
  std::string latin1;
  for (absl::string_view rest(utf8.data(), utf8.size()); !rest.empty();) {
    const char32_t character = ConsumeCodePoint(rest).value_or(0);
    if (character == 0 || character == '\r' || character > 0xFF) {
      return absl::FailedPreconditionError(
          absl::StrCat("VNC's clipboard cannot carry character ", latin1.size() + 1,
                       " of the text. It takes only Latin-1, without carriage returns"));
    }
    latin1 += static_cast<char>(character);
  }
  if (latin1.size() <= kLongestCutText) return latin1;
  return absl::FailedPreconditionError(
      absl::StrCat("VNC's clipboard carries at most ", kLongestCutText, " characters"));
}

absl::StatusOr<std::string> FromCutText(const std::optional<std::string>& latin1) {
  std::string utf8 = Latin1ToUtf8(latin1.value_or(""));
  if (latin1 && utf8.size() <= kMaxClipboardBytes) return utf8;
  return absl::ResourceExhaustedError(
      absl::StrCat("the clipboard holds more than ", kMaxClipboardBytes >> 10, " KiB"));
}

}  // namespace steadyhand::executor::vnc
