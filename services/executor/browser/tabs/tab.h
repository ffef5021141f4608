#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "services/executor/browser/tabs/settings.h"
#include "services/executor/cdp/connection.h"

namespace steadyhand::executor::browser {

using cdp::AsText;
using cdp::FlagMember;
using cdp::IdMember;
using cdp::IntMember;
using cdp::NumberMember;

// A position in a viewport.
struct Spot {
  double x = 0;
  double y = 0;
};

// What is known of a tab, mostly from its events.
struct Tab {
  struct Request {
    std::string id;
    std::string line;
    std::string outcome = "pending";
  };
  struct FileChooser {
    std::string session;
    int node = 0;
    bool takes_many = false;
  };
  // Of each log, the newest are kept.
  static constexpr size_t kMaxLogEntries = 500;

  // Takes note of an event of the tab, or of one of its frames.
  void Observe(const cdp::Event& event, const Settings& settings);
  // Forgets what only mattered to the last action.
  void BeginAction();

  // Such as "tab_1".
  std::string id;
  // The browser's id for it, and for its main frame.
  std::string target;
  std::string session;
  // The sessions of the frames that live in other processes, by frame.
  std::map<std::string, std::string> frame_sessions;

  std::string url;
  std::string title;
  // Counts the documents that it has shown.
  int document = 0;
  int http_status = 0;
  std::optional<v1::Dialog> dialog;
  // No result has told of it yet.
  bool is_new = true;
  bool closed = false;
  bool crashed = false;
  bool crash_reported = false;

  // The request for its next document, until that begins to arrive. The page answers nothing then.
  std::string navigation;
  int navigation_status = 0;
  // The frames of the unfinished requests that have begun during this action, by request.
  std::map<std::string, std::string> unfinished;
  absl::Time last_traffic = absl::InfinitePast();
  // During this action, the policy has kept it from going to another page.
  bool navigation_blocked = false;
  std::optional<FileChooser> file_chooser;

  std::deque<std::string> console;
  std::deque<Request> requests;

  Spot pointer;
  // As in MouseEvent.buttons.
  int held_buttons = 0;
  // What the page has begun to drag, if anything.
  Json dragged;
};

}  // namespace steadyhand::executor::browser
