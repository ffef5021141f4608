#include "clients/cli/batch/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "clients/cli/describe.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/environment.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cli::batch {
namespace {

constexpr char kEraseLine[] = "\r\x1B[K";

// A bar that wrapped could not be erased.
size_t RoomForBar() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

std::string Tally(const std::vector<Row>& rows) {
  std::map<Outcome, int64_t> counts;
  for (const Row& row : rows) ++counts[row.standing.outcome];
  const auto append = [](std::string* text, const auto& count) {
    absl::StrAppend(text, FormatCount(count.second), " ", WordsFor(count.first));
  };
  return absl::StrCat(FormatCount(std::ssize(rows)),
                      rows.size() == 1 ? " row: " : " rows: ", absl::StrJoin(counts, ", ", append));
}

Progress::Progress(int64_t done, int64_t total)
    : at_terminal_(isatty(STDERR_FILENO) != 0 && Variable("TERM") != "dumb"),
      start_(SteadyNow()),
      done_before_(done),
      total_(total),
      done_(done) {}

void Progress::Finish(const Row& row) {
  ++done_;
  Tell(row);
}

void Progress::Tell(const Row& row, const std::string& more) {
  constexpr size_t kLongestKeyShown = 60;
  constexpr size_t kLongestMessage = 300;
  const Standing& standing = row.standing;
  const bool state_says_more =
      standing.outcome == Outcome::kSucceeded || standing.outcome == Outcome::kFailed;
  std::string line = absl::StrCat(
      "[", done_, "/", total_, "] line ", row.line, ", ", OneLine(row.key, kLongestKeyShown), ": ",
      state_says_more ? DescribeState(standing.session) : WordsFor(standing.outcome),
      row.IsEdited() ? ", edited since" : "");
  if (!standing.session.name().empty()) line += ", " + Printable(standing.session.name());
  if (standing.outcome != Outcome::kSucceeded && !standing.message.empty()) {
    line += "\n      " + OneLine(standing.message, kLongestMessage);
  }
  ClearBar();
  std::cout << line << '\n' << BehindMargin("      ", more) << std::flush;
}

void Progress::DrawBar(int64_t under_way) {
  if (!at_terminal_) return;
  constexpr int64_t kWidth = 24;
  const int64_t filled = kWidth * done_ / total_;
  std::string bar = absl::StrCat("[", std::string(filled, '#'), std::string(kWidth - filled, '.'),
                                 "] ", done_, "/", total_, ", ", under_way, " under way");
  if (done_ > done_before_ && done_ < total_) {
    const absl::Duration left = (SteadyNow() - start_) / (done_ - done_before_) * (total_ - done_);
    absl::StrAppend(&bar, ", about ", FormatElapsed(absl::Ceil(left, absl::Minutes(1))), " left");
  }
  bar.resize(std::min(bar.size(), RoomForBar()));
  if (bar == bar_) return;
  bar_ = bar;
  std::cerr << kEraseLine + bar_ << std::flush;
}

void Progress::ClearBar() {
  if (!bar_.empty()) std::cerr << kEraseLine << std::flush;
  bar_.clear();
}

}  // namespace steadyhand::cli::batch
