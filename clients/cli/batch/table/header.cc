#include "clients/cli/batch/table/header.h"

#include <algorithm>
#include <map>
#include <optional>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include "clients/cli/batch/table/names.h"
#include "clients/cli/batch/table/table.h"
#include "services/lib/base/text_file.h"

namespace steadyhand::cli::table {
namespace {

struct Candidate {
  Header header;
  std::vector<std::string> missing;
  std::string repeated;

  bool IsBetterThan(const Candidate& other) const {
    if (missing.size() != other.missing.size()) return missing.size() < other.missing.size();
    // A title can be the name of the only column in use, but it is narrower than the header.
    if (header.record.cells.size() != other.header.record.cells.size()) {
      return header.record.cells.size() > other.header.record.cells.size();
    }
    return header.record.width > other.header.record.width &&
           header.record.line == other.header.record.line;
  }
};

Candidate Consider(const Record& record, const RecordReader& below,
                   const std::vector<std::string>& columns) {
  std::multimap<std::u32string, size_t> places;
  for (size_t i = 0; i < record.cells.size(); ++i) {
    if (record.cells[i].size() <= kMostValueBytes) places.emplace(FoldName(record.cells[i]), i);
  }
  Candidate candidate{.header = {.record = record, .rows = below}};
  for (const std::string& column : columns) {
    const auto [first, end] = places.equal_range(FoldName(column));
    if (first == end) {
      candidate.missing.push_back(column);
      continue;
    }
    if (std::next(first) != end) candidate.repeated = column;
    candidate.header.places.push_back(first->second);
  }
  return candidate;
}

std::string ListNames(std::vector<std::string> names) {
  constexpr size_t kMostListed = 20;
  const bool cut = names.size() > kMostListed;
  if (cut) names.resize(kMostListed);
  for (std::string& name : names) name = Shown(name);
  return absl::StrJoin(names, ", ") + (cut ? " and more" : "");
}

// Excel's way to name the separator takes the first line.
std::vector<RecordReader> PossibleReaders(std::string_view text) {
  static const RE2 kHint(R"re((?i)"?sep=([\t -!#-~])"?[,;\t ]*)re");
  const size_t end = std::min(text.find('\n'), text.size());
  if (std::string separator; RE2::FullMatch(std::string(text.substr(0, end)), kHint, &separator)) {
    return {RecordReader(text.substr(end), 1, separator[0])};
  }
  return {{text, 1, ','}, {text, 1, ';'}, {text, 1, '\t'}, {text, 1, '|'}};
}

}  // namespace

absl::StatusOr<Header> FindHeader(std::string_view text, const std::vector<std::string>& columns) {
  std::optional<Candidate> best;
  for (RecordReader reader : PossibleReaders(text)) {
    Record record;
    bool found = false;
    for (int above = 0; above <= kMostTitleRows && reader.Next(record); ++above) {
      Candidate candidate = Consider(record, reader, columns);
      const bool complete = candidate.missing.empty();
      // Never pass over a row that could be data.
      if (found && !complete) break;
      if (best && best->missing.empty() && !found && record.line > best->header.record.line) break;
      found = complete;
      if (!best || candidate.IsBetterThan(*best)) best = std::move(candidate);
    }
  }
  if (!best) return ErrorAtLine(1, "the file is empty");
  const Record& record = best->header.record;
  if (!record.fault.empty()) return ErrorAtLine(record.line, record.fault);
  if (!best->missing.empty()) {
    return ErrorAtLine(record.line,
                       absl::StrCat("no header has the column ", ListNames(best->missing),
                                    ". This line has ", ListNames(record.cells)));
  }
  if (!best->repeated.empty()) {
    return ErrorAtLine(record.line,
                       "two columns could be " + Shown(best->repeated) + ". Rename one");
  }
  return std::move(best->header);
}

}  // namespace steadyhand::cli::table
