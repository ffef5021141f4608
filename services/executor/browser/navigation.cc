#include "services/executor/browser/navigation.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor::browser {
namespace {

constexpr absl::Duration kSettleTick = absl::Milliseconds(10);
constexpr size_t kMaxUrlBytes = size_t{64} << 10;

absl::Status GiveUpNavigation(Page& page) {
  page.tabs().connection().Post(page.tab().session, "Page.stopLoading");
  page.tab().navigation.clear();
  return absl::OutOfRangeError(
      absl::StrCat("The page did not begin to arrive within ",
                   absl::FormatDuration(page.settings().navigation_timeout),
                   ", so the browser has stopped loading it."));
}

absl::Status CheckPolicy(const std::string& url, const Settings& settings) {
  if (settings.url_policy.Allows(url)) return absl::OkStatus();
  return absl::PermissionDeniedError("The URL policy forbids " + settings.Quoted(url, 300) + ".");
}

absl::StatusOr<std::string> UrlToLoad(std::string url, const Settings& settings) {
  if (url.starts_with('/')) {
    if (settings.given.base_url().empty()) {
      return absl::InvalidArgumentError("The session has no base URL, so give a whole URL.");
    }
    url = absl::StrCat(absl::StripSuffix(settings.given.base_url(), "/"), url);
  }
  if ((!IsWebUrl(url) && url != "about:blank") || url.size() > kMaxUrlBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        settings.Quoted(url), " is not an http:// or https:// URL of at most 64 KiB, or a path."));
  }
  RETURN_IF_ERROR(CheckPolicy(url, settings));
  return url;
}

absl::Status Load(Page& page, const std::string& url) {
  const Tab& tab = page.tab();
  page.Touch();
  const absl::StatusOr<Json> answer =
      page.Call(tab.session, "Page.navigate", {{"url", url}}, page.settings().navigation_timeout);
  if (tab.dialog) return absl::OkStatus();
  if (absl::IsDeadlineExceeded(answer.status())) return GiveUpNavigation(page);
  RETURN_IF_ERROR(answer.status());
  const std::string error = TextMember(*answer, "errorText");
  // The first is a download or a block, and the second a status. The result tells of each.
  if (error.empty() || error == "net::ERR_ABORTED" ||
      error == "net::ERR_HTTP_RESPONSE_CODE_FAILURE") {
    return absl::OkStatus();
  }
  return absl::NotFoundError(absl::StrCat(
      page.settings().Quoted(url, 300), " did not load: ", page.settings().Line(error, 100), "."));
}

absl::Status StepThroughHistory(Page& page, int step) {
  ASSIGN_OR_RETURN(const Json history,
                   page.Call(page.tab().session, "Page.getNavigationHistory", {}));
  const Json& entries = Member(history, "entries");
  const int index = IntMember(history, "currentIndex") + step;
  if (!entries.is_array() || index < 0 || static_cast<size_t>(index) >= entries.size()) {
    return absl::FailedPreconditionError(
        absl::StrCat("This tab has no page to go ", step < 0 ? "back" : "forward", " to."));
  }
  RETURN_IF_ERROR(CheckPolicy(TextMember(entries[index], "url"), page.settings()));
  return page.Send("Page.navigateToHistoryEntry", {{"entryId", IntMember(entries[index], "id")}});
}

absl::Status LoadEntry(Page& page, bool& token_used) {
  const v1::BrowserSettings& given = page.settings().given;
  const std::string& entry = given.entry_url().empty() ? given.base_url() : given.entry_url();
  if (entry.empty()) return absl::FailedPreconditionError("The session has no entry page.");
  ASSIGN_OR_RETURN(const std::string url, UrlToLoad(entry, page.settings()));
  Gate& gate = page.tabs().gate();
  if (given.has_url_token() && !std::exchange(token_used, true))
    gate.SendTokenWithNext(&page.tab());
  absl::Status loaded = Load(page, url);
  gate.SendTokenWithNext(nullptr);
  return loaded;
}

}  // namespace

absl::Status Navigate(Page& page, const v1::Navigate& navigate, bool& token_used) {
  RETURN_IF_ERROR(page.Obstacle());
  if (navigate.has_url()) {
    ASSIGN_OR_RETURN(const std::string url, UrlToLoad(navigate.url(), page.settings()));
    return Load(page, url);
  }
  switch (navigate.to()) {
    case v1::DESTINATION_BACK:
      return StepThroughHistory(page, -1);
    case v1::DESTINATION_FORWARD:
      return StepThroughHistory(page, 1);
    case v1::DESTINATION_RELOAD:
      return page.Send("Page.reload", {});
    case v1::DESTINATION_ENTRY:
      return LoadEntry(page, token_used);
    default:
      return absl::InvalidArgumentError("The action does not say where to go.");
  }
}

absl::Status Revive(Page& page) {
  Tab& tab = page.tab();
  tab.crashed = false;
  const int crashed_document = tab.document;
  RETURN_IF_ERROR(page.Call(tab.session, "Page.navigate", {{"url", "about:blank"}}).status());
  return page.Await([&] { return tab.document != crashed_document; }, cdp::kAnswerTimeout).status();
}

absl::Status AwaitArrival(Page& page) {
  ASSIGN_OR_RETURN(const bool arrived, page.Await([&] { return page.tab().navigation.empty(); },
                                                  page.settings().navigation_timeout));
  return arrived ? absl::OkStatus() : GiveUpNavigation(page);
}

absl::StatusOr<v1::Settling> Settle(Page& page) {
  const Settings& settings = page.settings();
  const Tab& tab = page.tab();
  const absl::Time start = SteadyNow();
  absl::Time deadline = start + settings.settle_timeout;
  const auto is_busy = [&](const std::shared_ptr<Tab>& one) {
    if (one.get() != &tab && (!one->is_new || one->dialog)) return false;
    return !one->navigation.empty() || !one->unfinished.empty() ||
           SteadyNow() < std::max(start, one->last_traffic) + settings.network_quiet;
  };
  const auto is_quiet = [&] {
    return !page.tabs().downloads().busy() && std::ranges::none_of(page.tabs().all(), is_busy);
  };
  bool has_travelled = false;
  do {
    if (!tab.navigation.empty()) {
      RETURN_IF_ERROR(AwaitArrival(page));
      // The new page gets all of the time, but a chain of pages does not get it over and over.
      if (!std::exchange(has_travelled, true)) deadline = SteadyNow() + settings.settle_timeout;
    }
    if (is_quiet()) {
      // A page that is busy computing is quiet too, until it gets round to its next request.
      const absl::Status idle = page.CallWhileStaying("Runtime.evaluate", {{"expression", "0"}},
                                                      std::max(deadline - SteadyNow(), kSettleTick))
                                    .status();
      if ((idle.ok() || page.tabs().WithDialog() != nullptr) && is_quiet())
        return v1::SETTLING_SETTLED;
    }
    RETURN_IF_ERROR(page.Pause(kSettleTick));
  } while (SteadyNow() < deadline);
  return v1::SETTLING_STILL_CHANGING;
}

}  // namespace steadyhand::executor::browser
