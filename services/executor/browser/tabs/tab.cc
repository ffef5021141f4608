#include "services/executor/browser/tabs/tab.h"

#include <algorithm>

#include <absl/strings/str_cat.h>

#include "services/lib/base/wait.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxEntryBytes = 2000;
constexpr size_t kMaxDialogBytes = 4096;
constexpr size_t kMaxUnfinished = 10'000;

template <typename Entry>
void AddEntry(std::deque<Entry>& log, Entry entry) {
  if (log.size() == Tab::kMaxLogEntries) log.pop_front();
  log.push_back(std::move(entry));
}

void NoteOutcome(Tab& tab, const std::string& request, std::string outcome) {
  const auto entry = std::find_if(tab.requests.rbegin(), tab.requests.rend(),
                                  [&](const Tab::Request& one) { return one.id == request; });
  if (entry != tab.requests.rend()) entry->outcome = std::move(outcome);
}

void NoteRequest(Tab& tab, const Json& params, const Settings& settings) {
  const std::string id = IdMember(params, "requestId");
  const std::string type = TextMember(params, "type");
  const std::string frame = IdMember(params, "frameId");
  if (const int status = IntMember(Member(params, "redirectResponse"), "status")) {
    NoteOutcome(tab, id, absl::StrCat(status));
  }
  const Json& request = Member(params, "request");
  if (settings.Allows("read_network")) {
    const std::string line = absl::StrCat(TextMember(request, "method"), " ",
                                          TextMember(request, "url"), " (", type, ")");
    AddEntry(tab.requests, {id, settings.Line(line, kMaxEntryBytes)});
  }
  if (type == "Document" && frame == tab.target) {
    tab.navigation = id;
    tab.navigation_status = 0;
  }
  tab.last_traffic = SteadyNow();
  // Streams are not meant to end, and the end of a worker's script is told only to the worker.
  const bool ends =
      type != "EventSource" && type != "Media" && !IdMember(params, "loaderId").empty();
  if (ends && tab.unfinished.size() < kMaxUnfinished) tab.unfinished[id] = frame;
}

void NoteTraffic(Tab& tab, const cdp::Event& event, const Settings& settings) {
  const std::string id = IdMember(event.params, "requestId");
  const bool failed = event.method == "Network.loadingFailed";
  if (event.method == "Network.requestWillBeSent") {
    NoteRequest(tab, event.params, settings);
  } else if (event.method == "Network.responseReceived") {
    const int status = IntMember(Member(event.params, "response"), "status");
    NoteOutcome(tab, id, absl::StrCat(status));
    if (TextMember(event.params, "type") == "Document" &&
        IdMember(event.params, "frameId") == tab.target) {
      tab.navigation_status = status;
    }
  } else if (failed || event.method == "Network.loadingFinished") {
    if (failed) NoteOutcome(tab, id, settings.Line(TextMember(event.params, "errorText"), 100));
    if (failed && id == tab.navigation) tab.navigation.clear();
    if (tab.unfinished.erase(id) > 0) tab.last_traffic = SteadyNow();
  }
}

void NoteDocument(Tab& tab, const Json& frame) {
  const std::string loader = IdMember(frame, "loaderId");
  const std::string id = IdMember(frame, "id");
  const bool is_main = id == tab.target;
  // The requests of a document that has gone are never said to end.
  std::erase_if(tab.unfinished, [&](const auto& request) {
    return request.first != loader && (is_main || request.second == id);
  });
  tab.last_traffic = SteadyNow();
  if (!is_main) return;
  ++tab.document;
  tab.http_status = IsWebUrl(TextMember(frame, "url")) || frame.contains("unreachableUrl")
                        ? tab.navigation_status
                        : 0;
  tab.navigation.clear();
}

std::string TextOfRemote(const Json& object) {
  if (TextMember(object, "subtype") == "null") return "null";
  if (TextMember(object, "type") == "undefined") return "undefined";
  return AsText(Member(object, object.contains("value") ? "value" : "description"));
}

// Nothing if the event is not for the console.
std::string ConsoleLine(const cdp::Event& event) {
  if (event.method == "Runtime.consoleAPICalled") {
    std::string line = TextMember(event.params, "type") + ":";
    for (const Json& value : Member(event.params, "args")) {
      absl::StrAppend(&line, " ", TextOfRemote(value));
    }
    return line;
  }
  if (event.method == "Runtime.exceptionThrown") {
    const Json& details = Member(event.params, "exceptionDetails");
    return absl::StrCat("error: ", TextMember(details, "text"), " ",
                        TextMember(Member(details, "exception"), "description"));
  }
  if (event.method != "Log.entryAdded") return "";
  const Json& entry = Member(event.params, "entry");
  return absl::StrCat(TextMember(entry, "level"), ": ", TextMember(entry, "text"), " ",
                      TextMember(entry, "url"));
}

}  // namespace

void Tab::Observe(const cdp::Event& event, const Settings& settings) {
  const std::string& method = event.method;
  const Json& params = event.params;
  if (method.starts_with("Network.")) {
    NoteTraffic(*this, event, settings);
  } else if (method == "Page.frameNavigated") {
    // Such a page comes without a request, and the last status is another page's.
    if (TextMember(params, "type") == "BackForwardCacheRestore") navigation_status = 0;
    NoteDocument(*this, Member(params, "frame"));
  } else if (method == "Page.windowOpen") {
    last_traffic = SteadyNow();
  } else if (method == "Page.frameStoppedLoading" && IdMember(params, "frameId") == target) {
    navigation.clear();
  } else if (method == "Page.frameDetached" && TextMember(params, "reason") != "swap") {
    const std::string frame = IdMember(params, "frameId");
    std::erase_if(unfinished, [&](const auto& request) { return request.second == frame; });
  } else if (method == "Page.javascriptDialogOpening") {
    dialog.emplace().set_type(settings.Line(TextMember(params, "type"), 20));
    dialog->set_message(settings.Line(TextMember(params, "message"), kMaxDialogBytes));
  } else if (method == "Page.javascriptDialogClosed") {
    dialog.reset();
  } else if (method == "Page.fileChooserOpened") {
    file_chooser = {event.session, IntMember(params, "backendNodeId"),
                    TextMember(params, "mode") == "selectMultiple"};
  } else if (method == "Input.dragIntercepted") {
    dragged = Member(params, "data");
  } else if (method == "Inspector.targetCrashed" && event.session == session) {
    crashed = true;
    crash_reported = false;
    dialog.reset();
    navigation.clear();
    held_buttons = 0;
    ++document;
  } else if (method == "Inspector.targetReloadedAfterCrash" && event.session == session) {
    crashed = false;
  } else if (const std::string line = ConsoleLine(event); !line.empty()) {
    AddEntry(console, settings.Line(line, kMaxEntryBytes));
  }
}

void Tab::BeginAction() {
  unfinished.clear();
  navigation_blocked = false;
  file_chooser.reset();
}

}  // namespace steadyhand::executor::browser
