#include "clients/cli/batch/rows.h"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "clients/cli/batch/table/names.h"
#include "clients/cli/batch/table/table.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"
#include "services/lib/session/batch_labels.h"

namespace steadyhand::cli::batch {
namespace {

constexpr size_t kLongestKey = 200;

// The same for the ways in which spreadsheets write one number: 007 and 7, 17.50 and 17,5.
std::string Canonical(const std::string& value) {
  static const RE2 kNumber(R"((?:\+|(-))?0*(\d+?)(?:[.,](\d*?)0*)?)");
  std::string text(absl::StripAsciiWhitespace(value));
  std::string sign;
  std::string whole;
  std::string fraction;
  if (!RE2::FullMatch(text, kNumber, &sign, &whole, &fraction)) return text;
  return absl::StrCat(sign, whole, fraction.empty() ? "" : ".", fraction);
}

std::string DigestOfAll(const std::vector<std::string>& texts) {
  std::string bytes;
  for (const std::string& text : texts) absl::StrAppend(&bytes, text.size(), ":", text);
  return Sha256Hex(bytes);
}

// In threes, since the planner would replace four digits that happen to be a secret's value.
std::string ForLabel(const std::string& digest) {
  constexpr size_t kDigits = 18;
  return absl::StrJoin(absl::StrSplit(digest.substr(0, kDigits), absl::ByLength(3)), ".");
}

class RowMaker {
 public:
  static absl::StatusOr<RowMaker> Make(const Options& options, const Job& job) {
    RowMaker maker(options.name, job);
    std::map<std::u32string, size_t> keys;
    for (const std::string& column : options.keys.empty() ? job.columns() : options.keys) {
      const size_t place = maker.PlaceOf(column);
      if (place == maker.columns_.size()) maker.columns_.push_back(column);
      keys[table::FoldName(column)] = place;
    }
    for (const auto& [folded, place] : keys) maker.keys_.push_back(place);
    for (const std::string& column : options.may_be_empty) {
      const size_t place = maker.PlaceOf(column);
      maker.may_be_empty_.insert(place);
      if (place < maker.columns_.size()) continue;
      return absl::InvalidArgumentError("--allow-empty: no column in use is " +
                                        table::Shown(column));
    }
    return maker;
  }

  // The job's, and then any other that is a key.
  const std::vector<std::string>& columns() const { return columns_; }

  absl::StatusOr<Row> Take(table::Row read) {
    if (!read.fault.empty()) return absl::InvalidArgumentError(read.fault);
    RETURN_IF_ERROR(CheckFilled(read.values));
    RETURN_IF_ERROR(job_.Check(read.values));
    std::vector<std::string> key;
    std::vector<std::string> identity = {batch_};
    for (const size_t place : keys_) {
      key.push_back(read.values[place]);
      identity.push_back(Canonical(read.values[place]));
    }
    read.values.resize(job_.columns().size());
    Row row{.line = read.line,
            .values = std::move(read.values),
            .key = Abbreviate(absl::StrJoin(key, " | "), kLongestKey),
            .request_id = "batch-" + DigestOfAll(identity)};
    row.digest = ForLabel(DigestOfAll({columns_digest_, DigestOfAll(row.values)}));
    RETURN_IF_ERROR(CheckUnique(row));
    return row;
  }

 private:
  RowMaker(std::string batch, const Job& job)
      : batch_(std::move(batch)), job_(job), columns_(job.columns()) {
    std::vector<std::string> names;
    for (const std::string& column : columns_) {
      const std::u32string folded = table::FoldName(column);
      names.push_back(absl::StrJoin(std::vector<uint32_t>(folded.begin(), folded.end()), " "));
    }
    columns_digest_ = DigestOfAll(names);
  }

  size_t PlaceOf(const std::string& column) const {
    return std::ranges::find(columns_, table::FoldName(column), table::FoldName) - columns_.begin();
  }

  absl::Status CheckFilled(const std::vector<std::string>& values) const {
    for (size_t i = 0; i < values.size(); ++i) {
      if (!absl::StripAsciiWhitespace(values[i]).empty() || may_be_empty_.contains(i)) continue;
      return absl::InvalidArgumentError(
          absl::StrCat("the column ", table::Shown(columns_[i]),
                       " is empty. If that is right, pass --allow-empty ", ShellWord(columns_[i])));
    }
    return absl::OkStatus();
  }

  absl::Status CheckUnique(const Row& row) {
    if (const auto [other, added] = lines_by_id_.emplace(row.request_id, row.line); !added) {
      return absl::InvalidArgumentError(absl::StrCat(
          "its key, ", table::Shown(row.key), ", is also that of line ", other->second,
          ", or the same number. Remove one, or name a column that tells them apart by --key"));
    }
    const std::string key = job_.BusinessKey(row.values);
    const auto [other, added] = lines_by_business_key_.emplace(key, row.line);
    if (added || key.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat("its business key, ", table::Shown(key),
                                                   ", is also that of line ", other->second));
  }

  std::string batch_;
  const Job& job_;
  std::vector<std::string> columns_;
  std::string columns_digest_;
  // Places in `columns_`.
  std::vector<size_t> keys_;
  std::set<size_t> may_be_empty_;
  std::map<std::string, int> lines_by_id_;
  std::map<std::string, int> lines_by_business_key_;
};

}  // namespace

bool Row::IsEdited() const { return !standing.digest.empty() && standing.digest != digest; }

absl::StatusOr<std::vector<Row>> ReadRows(std::string_view bytes, const Options& options,
                                          const Job& job) {
  ASSIGN_OR_RETURN(RowMaker maker, RowMaker::Make(options, job));
  auto read = table::Read(bytes, maker.columns(), options.encoding);
  if (!read.ok()) return InFile(options.file, read.status());
  if (read->empty())
    return absl::InvalidArgumentError(options.file + " has no row below its header");
  std::vector<Row> rows;
  std::vector<std::string> faults;
  for (table::Row& one : *read) {
    const int line = one.line;
    absl::StatusOr<Row> row = maker.Take(std::move(one));
    if (row.ok()) {
      rows.push_back(*std::move(row));
    } else {
      faults.push_back(absl::StrCat(options.file, ":", line, ": ", row.status().message()));
    }
  }
  if (faults.empty()) return rows;
  return absl::InvalidArgumentError("nothing was submitted, because of these rows:" +
                                    ListSome(faults));
}

v1::SessionSpec SpecOf(const Row& row, const Job& job, const std::string& batch) {
  v1::SessionSpec spec = job.Fill(row.values);
  auto& labels = *spec.mutable_labels();
  labels[kBatchLabel] = batch;
  labels[kBatchRowLabel] = row.key;
  labels[kBatchValuesLabel] = row.digest;
  return spec;
}

std::string ListSome(const std::vector<std::string>& lines) {
  constexpr size_t kMostListed = 20;
  std::string text;
  for (size_t i = 0; i < std::min(lines.size(), kMostListed); ++i) text += "\n  " + lines[i];
  if (lines.size() <= kMostListed) return text;
  return absl::StrCat(text, "\n  and ", lines.size() - kMostListed, " more");
}

}  // namespace steadyhand::cli::batch
