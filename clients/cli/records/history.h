#pragma once

#include <string>
#include <vector>

#include "clients/cli/records/list_printer.h"

// The commands that read one session's record.
namespace steadyhand::cli {

struct StoryOptions {
  std::string session;
  // Lists only the events of these kinds, instead of telling the story.
  std::vector<std::string> kinds;
  // Folders for the frames and the outputs, if they are wanted.
  std::string screenshots;
  std::string outputs;
};

// `steadyhand history`.
absl::Status ShowHistory(const ListOptions& options, const StoryOptions& story);

// One of the two numbers is given.
struct ExchangeOptions {
  std::string session;
  int step = 0;
  int64_t sequence = 0;
  std::string folder;
};

// `steadyhand exchange`.
absl::Status SaveExchange(const HistoryOptions& options, const ExchangeOptions& exchange);

}  // namespace steadyhand::cli
