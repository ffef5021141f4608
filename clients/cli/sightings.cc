#include "clients/cli/sightings.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kLongestPageText = 300;

std::string Flat(absl::string_view text) { return OneLine(text, kLongestPageText); }

std::string DescribePhrases(const v1::Observation& observation) {
  std::string lines;
  const auto& words = observation.words();
  for (int i = 0; i < words.size();) {
    const v1::Word& first = words[i];
    std::string phrase = first.text();
    while (++i < words.size() && words[i].line() == first.line()) {
      absl::StrAppend(&phrase, " ", words[i].text());
    }
    const v1::Region& last = words[i - 1].bounds();
    absl::StrAppend(&lines, "words around (", (first.bounds().x() + last.x() + last.width()) / 2,
                    ", ", first.bounds().y() + first.bounds().height() / 2, "): ", phrase, "\n");
  }
  return lines;
}

std::string DescribeGrid(const v1::Grid& grid) {
  if (grid.cells().empty()) return "";
  const v1::Cell& first = grid.cells(0);
  std::string lines =
      absl::StrCat("cells ", first.id(), " to ", grid.cells().rbegin()->id(), ", each about ",
                   first.bounds().width(), "x", first.bounds().height(), "\n");
  for (const v1::Cell& cell : grid.cells()) {
    if (cell.text().empty()) continue;
    absl::StrAppend(&lines, "cell ", cell.id(), ": ", OneLine(cell.text(), std::string::npos),
                    "\n");
  }
  return lines;
}

std::string DescribeDownload(const v1::Download& download) {
  std::string line = absl::StrCat(
      "download ", EnumWords(v1::DownloadState_Name(download.state()), "DOWNLOAD_STATE_"), ": ",
      Flat(download.url()));
  if (!download.path().empty()) {
    absl::StrAppend(&line, " as ", Quote(download.path()), ", ", FormatCount(download.size_bytes()),
                    " bytes");
  }
  return absl::StrCat(line, download.error().empty() ? "" : ": ", Flat(download.error()), "\n");
}

}  // namespace

std::string Describe(const v1::Observation& observation) {
  std::string lines = absl::StrCat(observation.summary(), "\nscene ", observation.scene(), "\n");
  for (const v1::Window& window : observation.windows()) {
    absl::StrAppend(&lines, "window ", Quote(window.title()),
                    window.window_class().empty() ? "" : " of ", Flat(window.window_class()), ", ",
                    Describe(window.bounds()), window.focused() ? ", focused\n" : "\n");
  }
  return absl::StrCat(lines, DescribePhrases(observation), DescribeGrid(observation.grid()));
}

std::string Describe(const v1::BrowserState& browser) {
  const auto line_for = [&](const std::string& id, const std::string& title,
                            const std::string& url) {
    const bool active =
        browser.tabs_size() > 1 && std::ranges::any_of(browser.tabs(), [&](const v1::Tab& tab) {
          return tab.active() && tab.id() == id;
        });
    return absl::StrCat(id, " ", Quote(Abbreviate(title, kLongestPageText)), " ", Flat(url),
                        active ? " (active)" : "",
                        std::ranges::count(browser.opened_tabs(), id) > 0 ? " (new)" : "");
  };
  std::string lines;
  if (!browser.tab_id().empty()) {
    constexpr int kFirstHttpError = 400;
    lines = line_for(browser.tab_id(), browser.title(), browser.url());
    if (browser.http_status() >= kFirstHttpError) {
      absl::StrAppend(&lines, " (HTTP ", browser.http_status(), ")");
    }
    lines += "\n";
  }
  if (browser.has_dialog()) {
    absl::StrAppend(&lines, "open dialog (", Flat(browser.dialog().type()),
                    "): ", Quote(browser.dialog().message()), "\n");
  }
  for (const v1::Download& download : browser.downloads()) lines += DescribeDownload(download);
  for (const v1::Tab& tab : browser.tabs()) {
    if (tab.id() == browser.tab_id()) continue;
    absl::StrAppend(&lines, "also ", line_for(tab.id(), tab.title(), tab.url()), "\n");
  }
  return lines;
}

}  // namespace steadyhand::cli
