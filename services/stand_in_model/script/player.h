#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include "services/stand_in_model/script/bookmark.h"
#include "services/stand_in_model/script/script.h"

namespace steadyhand::stand_in {

// All that a script can know of a request, whichever provider's format it came in.
struct Transcript {
  std::string system_text;
  std::string first_user_text;
  // With the text of its tool results.
  std::string last_user_text;
  // The same for each earlier turn, oldest first.
  std::vector<std::string> earlier_user_texts;
  // The first block of text, which stays the same when a client adds to or prunes that message.
  std::string identity;
  bool asks_for_verdict = false;
  int64_t replies = 0;
  // The newest image of the whole screen, in base64. Empty if there is none.
  absl::string_view screenshot;
  std::string model;
  bool forbids_calls = false;
  bool asks_for_compaction = false;

  bool AsksForSummary() const;
};

// How to answer one request.
struct Cue {
  // With placeholders filled in and targets found.
  Reply reply;
  Fault fault;
  absl::Duration delay;
  // Its place in the script, from 1. 0 for a summary or a verdict.
  int64_t conversation = 0;
  // Counted from 1.
  int64_t turn = 0;
  // Decides where the answer is split.
  uint64_t seed = 0;
};

// Plays a script to any number of clients at once. It remembers only which faults are used up.
class Player {
 public:
  explicit Player(Script script) : script_(std::move(script)) {}

  const Script& script() const { return script_; }
  // INVALID_ARGUMENT, with the cause, if the request is not one that the script provides for.
  absl::StatusOr<Cue> Next(const Transcript& transcript);

 private:
  // Each completes `cue`. `start` is where the task stood before the transcript's first reply.
  absl::Status Play(const Conversation& conversation, const std::vector<std::string>& groups,
                    const Bookmark& start, const Transcript& transcript, Cue& cue);
  absl::Status Summarize(const Bookmark& start, const Transcript& transcript, Cue& cue);
  Fault TakeFault(const std::vector<Fault>& faults, const std::string& task, int64_t turn);

  const Script script_;
  absl::Mutex mutex_;
  // One small entry for each task and turn that has met a fault.
  std::map<std::pair<const void*, std::string>, int64_t> attempts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace steadyhand::stand_in
