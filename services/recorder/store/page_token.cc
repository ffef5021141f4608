#include "services/recorder/store/page_token.h"

#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/crypto.h"

namespace steadyhand::recorder {

std::string MakePageToken(const std::string& query, const PagePosition& position) {
  const std::string place = absl::StrCat(position.number, " ", position.name);
  const std::string checksum = Sha256Hex(absl::StrCat(query, " ", place)).substr(0, 12);
  return absl::WebSafeBase64Escape(absl::StrCat(checksum, " ", place));
}

absl::StatusOr<PagePosition> ParsePageToken(const std::string& query, const std::string& token) {
  std::string text;
  if (absl::WebSafeBase64Unescape(token, &text)) {
    const std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits(' ', 2));
    PagePosition position{.name = parts.back()};
    if (parts.size() == 3 && absl::SimpleAtoi(parts[1], &position.number) &&
        MakePageToken(query, position) == token) {
      return position;
    }
  }
  return absl::InvalidArgumentError(
      "page_token is not the next_page_token of a call with the same arguments");
}

absl::StatusOr<int> PageSize(int requested) {
  constexpr int kDefault = 100;
  if (requested < 0 || requested > kMaxPageSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("page_size is ", requested, ", and must be from 0 to ", kMaxPageSize));
  }
  return requested == 0 ? kDefault : requested;
}

}  // namespace steadyhand::recorder
