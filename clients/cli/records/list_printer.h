#pragma once

#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>

#include "clients/cli/recorders.h"
#include "clients/cli/records/csv.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/status.h"

namespace steadyhand::cli {

struct ListOptions : HistoryOptions {
  bool csv = false;

  bool IsTable() const { return !json && !csv; }
};

using Row = std::vector<std::string>;

// How one kind of message is listed.
template <typename Item>
struct Layout {
  Row headings;
  // Printable cells, for the table.
  Row (*row)(const Item&);
  // Every item must give the same columns.
  CsvRecord (*record)(const Item&);
  // In place of a table without rows.
  const char* nothing;
};

// Prints a list on standard output as a table, JSON Lines or CSV, in constant memory.
template <typename Item>
class ListPrinter {
 public:
  ListPrinter(const ListOptions& options, Layout<Item> layout)
      : options_(options), layout_(std::move(layout)) {}

  absl::Status Add(const Item& item) {
    if (count_++ == 0) Begin();
    if (options_.json) {
      RETURN_IF_ERROR(PrintJson(item));
    } else if (options_.csv) {
      std::cout << CsvLine(layout_.record(item));
    } else {
      rows_.push_back(layout_.row(item));
      if (rows_.size() >= kMostRowsHeld) PrintRows();
    }
    return std::cout ? absl::OkStatus() : absl::InternalError("cannot write to standard output");
  }

  // Call it once, after the last item.
  void Finish() {
    if (count_ == 0 && options_.csv) Begin();
    if (count_ == 0 && options_.IsTable()) std::cout << layout_.nothing << '\n';
    PrintRows();
    std::cout.flush();
  }

  size_t count() const { return count_; }

 private:
  // So many are aligned with each other. After them, a column can only widen.
  static constexpr size_t kMostRowsHeld = 1000;

  void Begin() {
    if (options_.csv) std::cout << CsvHeader(layout_.record(Item()));
    if (options_.IsTable()) rows_.push_back(layout_.headings);
  }

  void PrintRows() { std::cout << FormatTable(std::exchange(rows_, {}), widths_); }

  const ListOptions options_;
  const Layout<Item> layout_;
  size_t count_ = 0;
  std::vector<Row> rows_;
  std::vector<size_t> widths_;
};

}  // namespace steadyhand::cli
