#include "clients/cli/batch/table/table.h"

#include <iconv.h>

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "clients/cli/batch/table/formats.h"
#include "clients/cli/batch/table/names.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"

namespace steadyhand::cli::table {
namespace {

absl::StatusOr<std::string> Convert(std::string_view bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return ErrorAtLine(1, "--encoding " + Shown(encoding) + " is not known. `iconv -l` lists them");
  }
  std::string text(bytes.size() * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  // Some encodings hold a letter back, in case an accent follows.
  iconv(converter, nullptr, nullptr, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left == 0) return DecodeText(text);
  return ErrorAtLine(LineNumberAt(text, text.size()), "not valid " + encoding + " text");
}

// Unicode comes first, so that a file which is saved again as that is not garbled by the old flag.
absl::StatusOr<std::string> Decode(std::string_view bytes, const std::string& encoding) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    return ErrorAtLine(1, "this is a workbook. Save its sheet as CSV");
  }
  absl::StatusOr<std::string> text = DecodeText(bytes);
  if (text.ok()) return text;
  if (!encoding.empty()) return Convert(bytes, encoding);
  return absl::InvalidArgumentError(
      absl::StrCat(text.status().message(),
                   ", or name its encoding. Excel's plain CSV is --encoding windows-1252 in "
                   "western Europe and the Americas"));
}

std::string FaultOfValue(const std::string& value) {
  static const RE2 kControl(R"([^\P{Cc}\t\n])");
  if (value.size() > kMostValueBytes) {
    return absl::StrCat("is longer than the limit of ", kMostValueBytes, " bytes");
  }
  return RE2::PartialMatch(value, kControl) ? "holds a control character" : "";
}

}  // namespace

absl::StatusOr<std::vector<Row>> Read(std::string_view bytes,
                                      const std::vector<std::string>& columns,
                                      const std::string& encoding) {
  static const RE2 kJsonList(R"(^\s*\[\s*\{)");
  // Also below a comment, so that the error is about that.
  static const RE2 kJsonObject(R"(^(?:\s|(?:#|//|```).*\n)*\{\s*["}])");
  if (bytes.size() > kMostBytes) {
    return ErrorAtLine(1, absl::StrCat("larger than the limit of ", kMostBytes, " bytes"));
  }
  ASSIGN_OR_RETURN(std::string text, Decode(bytes, encoding));
  text = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  // The mark with which old Windows programs end a file.
  if (text.ends_with('\x1A')) text.pop_back();
  if (RE2::PartialMatch(text, kJsonList)) {
    return ErrorAtLine(1,
                       "this is one JSON list. Put each object on a line, as `jq -c '.[]'` does");
  }
  std::vector<Row> rows;
  const auto take = [&](Row row) {
    if (rows.size() == kMostRows) {
      return ErrorAtLine(row.line, absl::StrCat("more rows than the limit of ", kMostRows,
                                                ". Split the file into several batches"));
    }
    for (size_t i = 0; i < columns.size() && row.fault.empty(); ++i) {
      const std::string fault = FaultOfValue(row.values[i]);
      if (!fault.empty()) row.fault = absl::StrCat("the column ", Shown(columns[i]), " ", fault);
    }
    rows.push_back(std::move(row));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(RE2::PartialMatch(text, kJsonObject) ? ReadJsonLines(text, columns, take)
                                                       : ReadCsv(text, columns, take));
  return rows;
}

}  // namespace steadyhand::cli::table
