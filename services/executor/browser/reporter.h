#pragma once

#include <memory>
#include <stop_token>

#include "services/executor/browser/views.h"
#include "services/lib/image/png_encoder.h"

namespace steadyhand::executor::browser {

// How far an action has got.
struct Attempt {
  absl::Status status;
  // Whether anything was done to the page.
  bool touched = false;
  // Null if it came to no tab.
  std::shared_ptr<Tab> tab;
  // With the reading, the settling and any remark.
  v1::ActionResult result;
};

// Makes a result of an attempt: its outcome in words, the browser's state, and a picture.
class Reporter {
 public:
  Reporter(const Settings& settings, Views& views) : settings_(settings), views_(views) {}

  // `tabs` is null if no browser runs.
  Performed Report(const v1::Action& action, Attempt attempt, Tabs* tabs,
                   const std::stop_token& stop);

 private:
  struct Picture {
    // Of the viewport.
    Pixels viewport;
    // Why that is not how the page looks now, if it is not.
    absl::Status trouble;
    std::optional<WholePage> whole_page;
  };

  Picture TakePicture(const v1::BrowserAction& action, const Attempt& attempt, Tabs* tabs,
                      const std::stop_token& stop) const;
  wire::Blob Encode(const v1::BrowserAction& action, const Picture& picture, v1::Frame& frame);

  const Settings& settings_;
  Views& views_;
  image::PngEncoder encoder_;
};

// Adds a sentence to the result's message.
void Remark(v1::ActionResult& result, absl::string_view sentence);

}  // namespace steadyhand::executor::browser
