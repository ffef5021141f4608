#pragma once

#include <string>
#include <vector>

#include "services/executor/browser/page/refs.h"

namespace steadyhand::executor::browser {

// A node of the accessibility tree that means something. Its texts hold no secret.
struct Landmark {
  DocumentPtr document;
  int node = 0;
  // How many landmarks are around it.
  int depth = 0;
  std::string role;
  std::string name;
  std::string value;
  // Such as " checked disabled".
  std::string states;
  bool interactive = false;

  // Such as `button "Save" [ref_7] disabled`.
  std::string Line(Refs& refs) const;
};

// Those of the page and its frames in reading order, or only those from `root` down.
absl::StatusOr<std::vector<Landmark>> ReadLandmarks(Page& page, const Element* root = nullptr);

// The few that best match the words of `query`, the best first.
std::vector<Landmark> BestMatches(const std::vector<Landmark>& landmarks, absl::string_view query);

}  // namespace steadyhand::executor::browser
