#pragma once

#include <ostream>
#include <string>

#include <absl/strings/string_view.h>

#include "steadyhand/v1/event.pb.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::cli {

// Prints a transcript's own lines, and between them a model's words behind a margin, which may come
// piece by piece.
class StoryPrinter {
 public:
  explicit StoryPrinter(std::ostream& out) : out_(out) {}

  // Whole lines of printable text. If there are any, they end a line of the model's.
  void Print(absl::string_view lines);

  void PrintLive(const v1::LiveText& piece);
  // What the pieces since the last reply have not shown, or all of it if they showed something
  // else.
  void PrintRest(const v1::ModelReplied& reply);
  // For pieces of a reply that has failed.
  void ForgetLive();

  // Ends a line of the model's, if one is open.
  void EndLine();

 private:
  void PrintRest(absl::string_view margin, absl::string_view whole, absl::string_view shown);
  void PrintBehind(absl::string_view margin, absl::string_view text);

  std::ostream& out_;
  // The margin of the line that is open, if one is.
  absl::string_view open_margin_;
  std::string shown_reasoning_;
  std::string shown_text_;
};

}  // namespace steadyhand::cli
