#include "services/planner/http/sse.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/byte_order_mark.h"
#include "services/lib/base/status.h"

namespace steadyhand::http {

absl::Status EventTooLarge() { return absl::UnavailableError("an event is larger than 8 MiB"); }

absl::Status SseParser::Feed(absl::string_view bytes,
                             absl::FunctionRef<absl::Status(absl::string_view)> on_data) {
  for (const char byte : bytes) {
    const bool ends_crlf = std::exchange(after_carriage_return_, byte == '\r') && byte == '\n';
    if (ends_crlf) continue;
    if (byte != '\r' && byte != '\n') {
      if (line_.size() + data_.size() >= kMaxEventBytes) return EventTooLarge();
      line_ += byte;
      continue;
    }
    // A stream may start with a byte order mark.
    absl::string_view line = line_;
    line.remove_prefix(ByteOrderMarkLength(line));
    if (absl::ConsumePrefix(&line, "data:")) {
      absl::StrAppend(&data_, absl::StripPrefix(line, " "), "\n");
    } else if (line.empty() && !data_.empty()) {
      data_.pop_back();
      RETURN_IF_ERROR(on_data(std::exchange(data_, "")));
    }
    line_.clear();
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::http
