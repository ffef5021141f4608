#include "clients/cli/records/cells.h"

#include <absl/strings/str_replace.h>

#include "clients/cli/terminal.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {

CsvCell TimeCell(const google::protobuf::Timestamp& time) {
  if (time.ByteSizeLong() == 0) return CsvCell::Text("");
  return CsvCell::Text(
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", FromProto(time), absl::UTCTimeZone()));
}

CsvCell EnumCell(absl::string_view name, absl::string_view prefix) {
  const std::string words = EnumWords(name, prefix);
  return CsvCell::Text(words == "unspecified" ? "" : absl::StrReplaceAll(words, {{" ", "_"}}));
}

void AddUsageCells(const v1::Usage& usage, CsvRecord& record) {
  record.insert(record.end(), {{"input_tokens", CsvCell::Number(usage.input_tokens())},
                               {"output_tokens", CsvCell::Number(usage.output_tokens())},
                               {"cache_read_tokens", CsvCell::Number(usage.cache_read_tokens())},
                               {"cache_write_tokens", CsvCell::Number(usage.cache_write_tokens())},
                               {"cost_usd", CsvCell::Millionths(usage.cost_micros())}});
}

}  // namespace steadyhand::cli
