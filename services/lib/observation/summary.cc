#include "services/lib/observation/summary.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

namespace steadyhand::observation {
namespace {

constexpr int kMostWindowsNamed = 8;
constexpr size_t kMostPhrasesQuoted = 12;

std::string Counted(size_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string OnWindows(const google::protobuf::RepeatedPtrField<v1::Window>& windows) {
  if (windows.empty()) return "";
  std::vector<std::string> named;
  for (const v1::Window& window : windows) {
    if (std::ssize(named) == kMostWindowsNamed) break;
    const v1::Region& bounds = window.bounds();
    named.push_back(absl::StrFormat("%s (%dx%d at %d, %d)", QuoteWhole(window.title()),
                                    bounds.width(), bounds.height(), bounds.x(), bounds.y()));
  }
  if (windows.size() > kMostWindowsNamed) named.emplace_back("and more");
  const auto focused = std::ranges::find_if(windows, &v1::Window::focused);
  return absl::StrCat(" It shows ", Counted(windows.size(), "window"),
                      windows.size() > 1 ? ", from the top down: " : ": ",
                      absl::StrJoin(named, ", "), ". ",
                      focused == windows.end() ? "No window" : QuoteWhole(focused->title()),
                      " has the keyboard focus.");
}

std::string OnWords(const std::vector<Phrase>& phrases, size_t listed) {
  const auto is_telling = [](const v1::Word& word) {
    return word.confidence() >= 70 && std::ranges::count_if(word.text(), absl::ascii_isalnum) > 1;
  };
  size_t count = 0;
  std::vector<std::string> quoted;
  for (const Phrase& phrase : phrases) {
    count += phrase.size();
    if (quoted.size() < kMostPhrasesQuoted && std::ranges::any_of(phrase, is_telling))
      quoted.push_back(QuoteWhole(TextOf(phrase)));
  }
  return absl::StrCat(" Reading it gave ", Counted(count, "word"),
                      listed < count ? absl::StrCat(", of which ", listed, " are listed") : "",
                      quoted.empty() ? "" : ", starting with ", absl::StrJoin(quoted, ", "), ".");
}

std::string OnGrid(const v1::Grid& grid) {
  return absl::StrCat(" The grid has ", Counted(grid.size().rows(), "row"), " and ",
                      Counted(grid.size().columns(), "column"), ", from A1 at the top left to ",
                      grid.cells().rbegin()->id(), ".");
}

}  // namespace

std::string Summarise(const v1::Observation& observation, image::Size screen,
                      const std::vector<Phrase>* phrases) {
  return absl::StrCat("The screen has ", screen.width, "x", screen.height, " pixels.",
                      OnWindows(observation.windows()),
                      phrases == nullptr ? "" : OnWords(*phrases, observation.words_size()),
                      observation.has_grid() ? OnGrid(observation.grid()) : "");
}

}  // namespace steadyhand::observation
