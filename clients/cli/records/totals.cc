#include "clients/cli/records/totals.h"

#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>

#include "clients/cli/records/cells.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

std::string DayOf(absl::Time time) {
  return absl::FormatCivilTime(absl::ToCivilDay(time, absl::UTCTimeZone()));
}

absl::Status SetGrouping(absl::string_view by, v1::ListTotalsRequest& request) {
  if (by == "day") {
    request.set_group_by(v1::GROUPING_DAY);
  } else if (by == "model") {
    request.set_group_by(v1::GROUPING_MODEL);
  } else if (absl::string_view key = by; absl::ConsumePrefix(&key, "label:") && !key.empty()) {
    request.set_group_by(v1::GROUPING_LABEL);
    request.set_label_key(std::string(key));
  } else if (!by.empty()) {
    return absl::InvalidArgumentError("--by takes day, model or label:KEY, not " + Quote(by));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ListTotalsRequest> MakeTotalsRequest(const FilterFlags& flags,
                                                        const std::string& by) {
  ASSIGN_OR_RETURN(const v1::SessionFilter filter, MakeFilter(flags, absl::Now()));
  v1::ListTotalsRequest request;
  RETURN_IF_ERROR(SetGrouping(by, request));
  for (const auto& [key, value] : filter.labels()) {
    if (!request.label_key().empty() && request.label_key() != key) {
      return absl::InvalidArgumentError(
          "totals are kept for one label at a time, so --label and --by can name only one key");
    }
    request.set_label_key(key);
    request.set_label_value(value);
  }
  if (filter.has_created_since()) request.set_first_day(DayOf(FromProto(filter.created_since())));
  if (filter.has_created_before()) {
    request.set_last_day(DayOf(FromProto(filter.created_before()) - absl::Nanoseconds(1)));
  }
  request.set_model(filter.model());
  request.set_page_size(kLargestPage);
  return request;
}

void AddTotal(v1::Total& sum, const v1::Total& more) {
  sum.set_key(more.key());
  sum.set_sessions(sum.sessions() + more.sessions());
  sum.set_succeeded(sum.succeeded() + more.succeeded());
  sum.set_failed(sum.failed() + more.failed());
  sum.set_steps(sum.steps() + more.steps());
  *sum.mutable_duration() = ToProto(FromProto(sum.duration()) + FromProto(more.duration()));
  AddUsage(*sum.mutable_usage(), more.usage());
}

// Rounded down, so that only a flawless total shows as all.
int64_t SuccessesIn(int64_t scale, const v1::Total& total) {
  return total.sessions() == 0 ? 0 : total.succeeded() * scale / total.sessions();
}

Row TotalRow(const v1::Total& total) {
  const v1::Usage& usage = total.usage();
  const int64_t per_mille = SuccessesIn(1000, total);
  return {
      total.key().empty() ? "-" : OneLine(total.key(), std::string::npos),
      FormatCount(total.sessions()),
      absl::StrFormat("%d.%d%%", per_mille / 10, per_mille % 10),
      FormatCount(total.failed()),
      FormatCount(total.steps()),
      FormatElapsed(FromProto(total.duration())),
      FormatCount(usage.input_tokens() + usage.cache_read_tokens() + usage.cache_write_tokens()),
      FormatCount(usage.output_tokens()),
      FormatDollars(usage.cost_micros())};
}

CsvRecord TotalRecord(const v1::Total& total) {
  CsvRecord record = {
      {"key", CsvCell::Text(total.key())},
      {"sessions", CsvCell::Number(total.sessions())},
      {"succeeded", CsvCell::Number(total.succeeded())},
      {"failed", CsvCell::Number(total.failed())},
      {"cancelled", CsvCell::Number(total.sessions() - total.succeeded() - total.failed())},
      {"success_rate", CsvCell::Millionths(SuccessesIn(1'000'000, total))},
      {"steps", CsvCell::Number(total.steps())},
      {"seconds", CsvCell::Millionths(absl::ToInt64Microseconds(FromProto(total.duration())))}};
  AddUsageCells(total.usage(), record);
  return record;
}

}  // namespace

absl::Status ListTotals(const ListOptions& options, const FilterFlags& flags,
                        const std::string& by) {
  ASSIGN_OR_RETURN(v1::ListTotalsRequest request, MakeTotalsRequest(flags, by));
  const std::string heading = absl::AsciiStrToUpper(absl::StripPrefix(by, "label:"));
  ListPrinter<v1::Total> printer(
      options, {{OneLine(heading, std::string::npos), "SESSIONS", "SUCCESS", "FAILED", "STEPS",
                 "TIME", "TOKENS IN", "OUT", "COST"},
                TotalRow,
                TotalRecord,
                "No such session has ended."});
  std::map<std::string, v1::Total> sums;
  const auto print_sums = [&]() -> absl::Status {
    for (auto& [key, sum] : std::exchange(sums, {})) {
      if (by.empty() && options.IsTable()) sum.set_key("all");
      RETURN_IF_ERROR(printer.Add(sum));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(WithEveryRecorder(options, [&](const Recorder& recorder) -> absl::Status {
    do {
      ASSIGN_OR_RETURN(const auto page, recorder.Call(&Recorder::Stub::ListTotals, request));
      for (const v1::Total& total : page.totals()) AddTotal(sums[total.key()], total);
      if (HasOneRecorder(options)) RETURN_IF_ERROR(print_sums());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(print_sums());
  printer.Finish();
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
