#include "services/executor/browser/tabs/gate.h"

#include <algorithm>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/percent.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxBlocked = 5;

std::string WithoutPair(const std::string& url, const std::string& pair) {
  const size_t mark = url.find('?');
  if (mark == std::string::npos) return url;
  std::vector<std::string> pairs = absl::StrSplit(url.substr(mark + 1), '&');
  if (std::erase(pairs, pair) == 0) return url;
  return absl::StrCat(url.substr(0, mark), pairs.empty() ? "" : "?", absl::StrJoin(pairs, "&"));
}

Json HeaderEntry(const std::string& name, const std::string& value) {
  return {{"name", name}, {"value", value}};
}

// Null if the session has no header for the request's origin.
Json HeadersFor(const Json& request, const v1::BrowserSettings& settings) {
  const std::string origin = OriginOf(TextMember(request, "url"));
  Json headers;
  for (const v1::OriginHeader& header : settings.headers()) {
    if (OriginOf(header.origin()) == origin) {
      headers.push_back(HeaderEntry(header.name(), header.value()));
    }
  }
  if (headers.is_null()) return headers;
  for (const auto& own : Member(request, "headers").items()) {
    const bool replaced = std::any_of(headers.begin(), headers.end(), [&](const Json& header) {
      return absl::EqualsIgnoreCase(TextMember(header, "name"), own.key());
    });
    if (!replaced) headers.push_back(HeaderEntry(own.key(), AsText(own.value())));
  }
  return headers;
}

}  // namespace

void Gate::Guard(const std::string& session) {
  Json patterns = Json::array();
  patterns.push_back({{"resourceType", "Document"}});
  for (const v1::OriginHeader& header : settings_.given.headers()) {
    patterns.push_back({{"urlPattern", OriginOf(header.origin()) + "/*"}});
  }
  connection_.Post(session, "Fetch.enable", {{"patterns", std::move(patterns)}});
  // What a service worker fetches for a page would not come here.
  if (!settings_.url_policy.empty() || !settings_.given.headers().empty() ||
      settings_.given.has_url_token()) {
    connection_.Post(session, "Network.setBypassServiceWorker", {{"bypass", true}});
  }
}

void Gate::Observe(const cdp::Event& event, Tab& tab) {
  if (event.method == "Fetch.requestPaused") return Decide(event, tab);
  // Some pages come without a request: the browser's own, and those that a script routes to.
  const bool routed = event.method == "Page.navigatedWithinDocument";
  if (!routed && event.method != "Page.frameNavigated") return;
  const Json& frame = routed ? event.params : Member(event.params, "frame");
  if (TextMember(frame, routed ? "frameId" : "id") != tab.target ||
      Admits(TextMember(frame, "url")))
    return;
  tab.navigation_blocked = true;
  connection_.Post(tab.session, "Page.navigate", {{"url", "about:blank"}});
}

bool Gate::Admits(const std::string& url) {
  if (settings_.url_policy.Allows(url)) return true;
  if (blocked_.size() < kMaxBlocked) blocked_.push_back(settings_.Quoted(url, 300));
  return false;
}

std::vector<std::string> Gate::TakeBlocked() { return std::exchange(blocked_, {}); }

void Gate::SendTokenWithNext(const Tab* tab) { token_frame_ = tab == nullptr ? "" : tab->target; }

std::string Gate::TokenPair() const {
  const v1::UrlToken& token = settings_.given.url_token();
  return absl::StrCat(PercentEncodeAllBut(token.parameter()), "=",
                      PercentEncodeAllBut(token.value()));
}

void Gate::Decide(const cdp::Event& paused, Tab& tab) {
  const Json& request = Member(paused.params, "request");
  const std::string url = TextMember(request, "url");
  const std::string frame = TextMember(paused.params, "frameId");
  Json answer = {{"requestId", TextMember(paused.params, "requestId")}};
  const bool is_document = TextMember(paused.params, "resourceType") == "Document";
  const bool is_page = is_document && frame == tab.target;
  const bool gets_token = is_page && frame == token_frame_;
  if (gets_token) token_frame_.clear();

  if (is_document && !Admits(url)) {
    tab.navigation_blocked = tab.navigation_blocked || is_page;
    // For this reason alone, the page stays and no error page takes its place.
    answer["errorReason"] = "Aborted";
    return connection_.Post(paused.session, "Fetch.failRequest", std::move(answer));
  }
  if (gets_token) {
    answer["url"] = absl::StrCat(url, absl::StrContains(url, '?') ? "&" : "?", TokenPair());
  } else if (is_page && settings_.given.has_url_token()) {
    // A server that passes the token on in a redirect would put it into the address bar.
    if (const std::string bare = WithoutPair(url, TokenPair()); bare != url) {
      token_frame_ = frame;
      answer["responseCode"] = 307;
      answer["responseHeaders"].push_back(HeaderEntry("Location", bare));
      return connection_.Post(paused.session, "Fetch.fulfillRequest", std::move(answer));
    }
  }
  // They hold for this hop alone. That of a redirect comes here again.
  if (Json headers = HeadersFor(request, settings_.given); !headers.is_null()) {
    answer["headers"] = std::move(headers);
  }
  connection_.Post(paused.session, "Fetch.continueRequest", std::move(answer));
}

}  // namespace steadyhand::executor::browser
