#include "clients/cli/batch/table/records.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "clients/cli/batch/table/table.h"

namespace steadyhand::cli::table {
namespace {

std::string_view Trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\n", "\u00A0", "\u200B", "\uFEFF"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace

std::string_view RecordReader::TakeUpToSeparator() {
  const auto end =
      std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; });
  const std::string_view taken(rest_.begin(), end);
  rest_.remove_prefix(taken.size());
  return Trimmed(taken);
}

std::string RecordReader::TakeCell(std::string& fault) {
  while (rest_.starts_with(' ') && separator_ != ' ') rest_.remove_prefix(1);
  if (!rest_.starts_with('"')) return std::string(TakeUpToSeparator());
  std::string cell;
  // Each round takes a stretch between two quotes.
  for (bool first = true; rest_.starts_with('"'); first = false) {
    const size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos) {
      fault = "a quote is opened and never closed. The file may be cut short";
      rest_ = {};
      return cell;
    }
    cell.append(first ? "" : "\"").append(rest_.substr(1, end - 1));
    rest_.remove_prefix(end + 1);
  }
  line_ += static_cast<int>(std::ranges::count(cell, '\n'));
  if (!TakeUpToSeparator().empty()) {
    fault = "text follows a closing quote. Within quotes, write each quote twice";
  }
  return std::string(Trimmed(cell));
}

bool RecordReader::Next(Record& record) {
  record = {};
  while (!rest_.empty() && record.cells.empty() && record.fault.empty()) {
    record.line = line_;
    record.width = 0;
    for (bool more = true; more;) {
      std::string cell = TakeCell(record.fault);
      ++record.width;
      if (!cell.empty() && record.width > kMostColumns) {
        record.fault = absl::StrCat("more columns than the limit of ", kMostColumns);
      } else if (!cell.empty()) {
        record.cells.resize(record.width);
        record.cells.back() = std::move(cell);
      }
      more = rest_.starts_with(separator_);
      if (!rest_.empty()) rest_.remove_prefix(1);
    }
    ++line_;
  }
  return !record.cells.empty() || !record.fault.empty();
}

}  // namespace steadyhand::cli::table
