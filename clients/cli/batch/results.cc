#include "clients/cli/batch/results.h"

#include <fstream>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "clients/cli/records/cells.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli::batch {
namespace {

std::string OutcomeName(const Row& row) {
  return absl::StrReplaceAll(WordsFor(row.standing.outcome), {{" ", "_"}});
}

CsvRecord ResultRecord(const Row& row) {
  const v1::Session& session = row.standing.session;
  const v1::SessionResult& result = session.result();
  CsvRecord record = {
      {"line", CsvCell::Number(row.line)},
      {"outcome", CsvCell::Text(OutcomeName(row))},
      {"session", CsvCell::Text(session.name())},
      {"key", CsvCell::Text(row.key)},
      {"verification", EnumCell(v1::Verification_Name(result.verification()), "VERIFICATION_")},
      {"commit", EnumCell(v1::Commit_Name(row.standing.commit), "COMMIT_")},
      {"failure_reason",
       EnumCell(v1::FailureReason_Name(result.failure_reason()), "FAILURE_REASON_")},
      {"edited", CsvCell::Flag(row.IsEdited())},
      {"message", CsvCell::Text(row.standing.message)},
      {"value", CsvCell::Text(result.value())},
      {"retry_of", CsvCell::Text(session.retry_of())},
      {"end_time", TimeCell(session.end_time())},
      {"steps", CsvCell::Number(session.steps())}};
  AddUsageCells(session.usage(), record);
  return record;
}

absl::StatusOr<std::string> ResultObject(const Row& row) {
  std::string session = "null";
  if (!row.standing.session.name().empty()) {
    ASSIGN_OR_RETURN(session, ToJson(row.standing.session));
  }
  return absl::StrCat(R"({"line":)", row.line, R"(,"outcome":)", Quote(OutcomeName(row)),
                      R"(,"key":)", Quote(row.key), R"(,"edited":)",
                      row.IsEdited() ? "true" : "false", R"(,"message":)",
                      Quote(row.standing.message), R"(,"session":)", session, "}\n");
}

}  // namespace

absl::Status CheckCanReplace(const std::filesystem::path& file) {
  // Also as a spreadsheet saves it again.
  static const RE2 kStart(R"(^(\x{FEFF}?"?line\W+outcome\W+session\W|\{"line":\d+,"outcome":))");
  std::error_code ignored;
  const std::filesystem::file_status found = std::filesystem::symlink_status(file, ignored);
  if (!exists(found)) return absl::OkStatus();
  if (is_regular_file(found)) {
    std::string start(64, '\0');
    std::ifstream stream(file);
    stream.read(start.data(), std::ssize(start));
    if ((stream.eof() && stream.gcount() == 0) || RE2::PartialMatch(start, kStart)) {
      return absl::OkStatus();
    }
  }
  return absl::InvalidArgumentError(
      file.string() +
      " is not a batch's results file, and would be replaced. Name another by --results");
}

absl::Status WriteResults(const std::filesystem::path& file, const std::vector<Row>& rows) {
  const std::string extension = absl::AsciiStrToLower(file.extension().string());
  std::string text;
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    for (const Row& row : rows) {
      ASSIGN_OR_RETURN(const std::string line, ResultObject(row));
      text += line;
    }
  } else {
    text = CsvHeader(ResultRecord({}));
    for (const Row& row : rows) text += CsvLine(ResultRecord(row));
  }
  return WriteFile(file, text);
}

}  // namespace steadyhand::cli::batch
