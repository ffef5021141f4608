#include "services/executor/browser/tabs/tabs.h"

#include <algorithm>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor::browser {
namespace {

constexpr absl::Duration kStartTimeout = absl::Seconds(60);
constexpr size_t kMaxTabTextBytes = 4096;
constexpr size_t kMaxFrameSessions = 1000;

// New targets of this type wait until they are told to run.
Json AttachTo(const char* type) {
  Json filter = Json::array();
  filter.push_back({{"type", type}});
  return {{"autoAttach", true},
          {"waitForDebuggerOnStart", true},
          {"flatten", true},
          {"filter", std::move(filter)}};
}

}  // namespace

Tabs::Tabs(Link link, const Settings& settings, int& count)
    : settings_(settings),
      count_(count),
      shared_(link.shared),
      connection_(std::move(link.transport), [this](const cdp::Event& event) { Observe(event); }),
      gate_(connection_, settings),
      downloads_(connection_, settings, gate_, std::move(link.downloads)) {}

absl::StatusOr<Json> Tabs::Call(const char* method, Json params, const std::stop_token& stop) {
  return connection_.Call(cdp::kBrowserSession, method, std::move(params), {stop});
}

absl::Status Tabs::Start(const std::stop_token& stop) {
  const cdp::Patience patience{stop, kStartTimeout};
  RETURN_IF_ERROR(
      connection_.Call(cdp::kBrowserSession, "Browser.getVersion", {}, patience).status());
  if (shared_) {
    ASSIGN_OR_RETURN(const Json made,
                     Call("Target.createBrowserContext", {{"disposeOnDetach", true}}, stop));
    scope_["browserContextId"] = TextMember(made, "browserContextId");
  }
  downloads_.Enable(scope_);
  RETURN_IF_ERROR(Call("Target.setAutoAttach", AttachTo("page"), stop).status());
  RETURN_IF_ERROR(shared_ ? Open(stop).status()
                          : connection_.Await([&] { return !tabs_.empty(); }, patience));
  for (const std::shared_ptr<Tab>& tab : tabs_) tab->is_new = false;
  // Its empty page must have arrived, or that would be taken for the end of the first navigation.
  const std::string first = tabs_.empty() ? "" : tabs_.front()->session;
  RETURN_IF_ERROR(
      connection_.Call(first, "Runtime.evaluate", {{"expression", "0"}}, patience).status());
  return SetCookies(stop);
}

absl::Status Tabs::SetCookies(const std::stop_token& stop) {
  for (const v1::Cookie& cookie : settings_.given.cookies()) {
    Json entry = {{"name", cookie.name()},
                  {"value", cookie.value()},
                  {"url", cookie.url()},
                  {"path", cookie.path().empty() ? "/" : cookie.path()},
                  {"secure", absl::StartsWithIgnoreCase(cookie.url(), "https:")},
                  {"httpOnly", !cookie.readable_by_scripts()}};
    if (const std::string& domain = cookie.domain(); !domain.empty()) {
      entry["domain"] = domain.starts_with('.') ? domain : "." + domain;
    }
    Json params = scope_;
    params["cookies"].push_back(std::move(entry));
    RETURN_IF_ERROR(Annotate(Call("Storage.setCookies", std::move(params), stop).status(),
                             "the cookie " + settings_.Quoted(cookie.name())));
  }
  return absl::OkStatus();
}

const Tab* Tabs::WithDialog() const {
  const auto found =
      std::ranges::find_if(tabs_, [](const auto& tab) { return tab->dialog.has_value(); });
  return found == tabs_.end() ? nullptr : found->get();
}

absl::StatusOr<std::shared_ptr<Tab>> Tabs::Find(const std::string& id,
                                                const std::stop_token& stop) {
  if (id.empty()) return active_ != nullptr ? active_ : Open(stop);
  std::vector<std::string> ids;
  for (const std::shared_ptr<Tab>& tab : tabs_) {
    if (tab->id == id) return tab;
    ids.push_back(tab->id);
  }
  return absl::NotFoundError(absl::StrCat("There is no tab ", settings_.Quoted(id),
                                          ". The open ones are: ", absl::StrJoin(ids, ", "), "."));
}

absl::StatusOr<std::shared_ptr<Tab>> Tabs::Open(const std::stop_token& stop) {
  if (tabs_.size() == kMaxTabs) {
    return absl::FailedPreconditionError(
        absl::StrCat(kMaxTabs, " tabs are open, which is the most. Close one first."));
  }
  Json params = scope_;
  params["url"] = "about:blank";
  ASSIGN_OR_RETURN(const Json made, Call("Target.createTarget", std::move(params), stop));
  const std::string target = IdMember(made, "targetId");
  const auto find = [&] {
    return std::ranges::find_if(tabs_, [&](const auto& tab) { return tab->target == target; });
  };
  RETURN_IF_ERROR(connection_.Await([&] { return find() != tabs_.end(); }, {stop}));
  return active_ = *find();
}

absl::Status Tabs::Close(const std::shared_ptr<Tab>& tab, const std::stop_token& stop) {
  // The browser would end with its last tab.
  if (tabs_.size() == 1) RETURN_IF_ERROR(Open(stop).status());
  RETURN_IF_ERROR(Call("Target.closeTarget", {{"targetId", tab->target}}, stop).status());
  return connection_.Await([&] { return tab->closed; }, {stop});
}

void Tabs::BringToFront(const Tab& tab) {
  if (std::exchange(in_front_, tab.target) == tab.target) return;
  connection_.Post(tab.session, "Page.bringToFront");
}

void Tabs::Refresh(const std::stop_token& stop) {
  const absl::StatusOr<Json> targets = Call("Target.getTargets", {}, stop);
  if (absl::IsDeadlineExceeded(targets.status())) connection_.Close("it has stopped answering");
  if (!targets.ok()) return;
  for (const Json& info : Member(*targets, "targetInfos")) {
    for (const std::shared_ptr<Tab>& tab : tabs_) {
      if (tab->target != IdMember(info, "targetId")) continue;
      tab->url = settings_.Line(TextMember(info, "url"), kMaxTabTextBytes);
      tab->title = settings_.Line(TextMember(info, "title"), kMaxTabTextBytes);
    }
  }
}

v1::BrowserState Tabs::TakeState(const Tab* tab) {
  v1::BrowserState state;
  for (v1::Download& news : downloads_.TakeNews()) *state.add_downloads() = std::move(news);
  if (!connection_.status().ok()) return state;
  if (tab != nullptr) {
    state.set_tab_id(tab->id);
    state.set_url(tab->url);
    state.set_title(tab->title);
    state.set_http_status(tab->http_status);
    if (tab->dialog) *state.mutable_dialog() = *tab->dialog;
  }
  for (const std::shared_ptr<Tab>& one : tabs_) {
    v1::Tab& entry = *state.add_tabs();
    entry.set_id(one->id);
    entry.set_url(one->url);
    entry.set_title(one->title);
    entry.set_active(one == active_);
    if (std::exchange(one->is_new, false)) state.add_opened_tabs(one->id);
  }
  return state;
}

void Tabs::Observe(const cdp::Event& event) {
  if (event.method == "Target.attachedToTarget") {
    Attach(event);
  } else if (event.method == "Target.detachedFromTarget") {
    Detach(IdMember(event.params, "sessionId"));
  } else if (event.method == "Browser.downloadWillBegin" ||
             event.method == "Browser.downloadProgress") {
    downloads_.Observe(event);
  } else if (const std::shared_ptr<Tab> tab = OwnerOf(event.session)) {
    tab->Observe(event, settings_);
    gate_.Observe(event, *tab);
  }
}

void Tabs::Attach(const cdp::Event& event) {
  const std::string session = IdMember(event.params, "sessionId");
  const Json& info = Member(event.params, "targetInfo");
  const std::string target = IdMember(info, "targetId");
  if (const std::shared_ptr<Tab> parent = OwnerOf(event.session)) {
    if (parent->frame_sessions.size() == kMaxFrameSessions) return;
    parent->frame_sessions[target] = session;
    return SetUp(session, /*is_tab=*/false);
  }
  const bool foreign =
      shared_ && TextMember(info, "browserContextId") != TextMember(scope_, "browserContextId");
  if (foreign || TextMember(info, "type") != "page") {
    connection_.Post(session, "Runtime.runIfWaitingForDebugger");
    return connection_.Post(event.session, "Target.detachFromTarget", {{"sessionId", session}});
  }
  if (tabs_.size() == kMaxTabs) {
    return connection_.Post(cdp::kBrowserSession, "Target.closeTarget", {{"targetId", target}});
  }
  const auto tab = std::make_shared<Tab>();
  tab->id = absl::StrCat("tab_", ++count_);
  tab->target = in_front_ = target;
  tab->session = session;
  tab->last_traffic = SteadyNow();
  tab->pointer = {settings_.viewport.width / 2.0, settings_.viewport.height / 2.0};
  tabs_.push_back(tab);
  if (active_ == nullptr) active_ = tab;
  SetUp(session, /*is_tab=*/true);
}

void Tabs::Detach(const std::string& session) {
  const std::shared_ptr<Tab> tab = OwnerOf(session);
  if (tab == nullptr) return;
  std::erase_if(tab->frame_sessions, [&](const auto& frame) { return frame.second == session; });
  if (tab->session != session) return;
  tab->closed = true;
  std::erase(tabs_, tab);
  if (active_ == tab) active_ = tabs_.empty() ? nullptr : tabs_.back();
}

void Tabs::SetUp(const std::string& session, bool is_tab) {
  connection_.Post(session, "Page.enable");
  // No bodies are ever asked for.
  connection_.Post(
      session, "Network.enable",
      {{"maxTotalBufferSize", 1}, {"maxResourceBufferSize", 1}, {"maxPostDataSize", 1}});
  gate_.Guard(session);
  if (settings_.Allows("read_console")) {
    connection_.Post(session, "Runtime.enable");
    connection_.Post(session, "Log.enable");
  }
  if (is_tab) {
    connection_.Post(session, "Inspector.enable");
    connection_.Post(session, "Emulation.setDeviceMetricsOverride",
                     {{"width", settings_.viewport.width},
                      {"height", settings_.viewport.height},
                      {"deviceScaleFactor", 1},
                      {"mobile", false}});
  }
  connection_.Post(session, "Target.setAutoAttach", AttachTo("iframe"));
  connection_.Post(session, "Runtime.runIfWaitingForDebugger");
}

std::shared_ptr<Tab> Tabs::OwnerOf(const std::string& session) const {
  for (const std::shared_ptr<Tab>& tab : tabs_) {
    if (tab->session == session) return tab;
    for (const auto& [frame, frame_session] : tab->frame_sessions) {
      if (frame_session == session) return tab;
    }
  }
  return nullptr;
}

}  // namespace steadyhand::executor::browser
