#pragma once

#include <deque>
#include <string>

#include "services/executor/browser/camera.h"
#include "services/executor/computer/computer.h"

namespace steadyhand::executor::browser {

// The last few views of pages that a session was given, by which stale actions are told.
class Views {
 public:
  struct View {
    // Of the picture that the session got.
    std::string sha256;
    std::string tab;
    int document = 0;
    // Of the whole viewport.
    Pixels pixels;
    // The session's own input came just before it, or by other means than the browser after it.
    bool follows_input = false;
    bool precedes_other_input = false;
  };

  void Add(View view);
  void NoteOtherInput();
  // How the tab's document last looked, or null.
  Pixels LastOf(const Tab& tab) const;

  // Why an action that was chosen on `basis` must not go to the page now. Empty if it may.
  std::string Objection(Page& page, const v1::Action& action, const Basis& basis) const;

 private:
  // The oldest first.
  std::deque<View> views_;
};

}  // namespace steadyhand::executor::browser
