#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "services/stand_in_model/anthropic/request.h"
#include "services/stand_in_model/anthropic/signatures.h"
#include "services/stand_in_model/script/player.h"

namespace steadyhand::stand_in::anthropic {

// A scripted reply in the Messages API's form. The JSON is put together as text, because a script
// may ask for JSON that no library would write.
class Answer {
 public:
  Answer(const Request& request, const Binding& binding, const InputUsage& input, const Cue& cue);

  std::string Whole() const;
  // Server-sent events. A ping is part of the event after it, so that no fault is spent on one.
  std::vector<std::string> Events() const;
  int64_t output_tokens() const { return output_tokens_ + summary_tokens_; }

 private:
  struct Content {
    std::string whole;
    std::string start;
    std::vector<std::string> deltas;
  };

  void AddThinking(const std::string& text, const Binding& binding);
  void AddSummary(const Request& request, const Binding& binding, const Cue& cue);
  void AddText(const Reply& reply);
  void AddCall(const Call& call, bool legacy_computer, bool truncated);
  void AddWhole(const std::string& block);
  void SetStop(const std::string& reason, const Request& request);
  std::string Usage(int64_t output_tokens) const;

  std::mt19937_64 random_;
  InputUsage input_;
  bool unknown_parts_;
  // Each is a run of an object's members.
  std::string head_;
  std::string stop_;
  std::vector<Content> content_;
  // Of a compaction, whose usage is given here and not at the top.
  std::string iterations_;
  int64_t output_tokens_ = 0;
  int64_t summary_tokens_ = 0;
  int64_t thinking_tokens_ = 0;
};

}  // namespace steadyhand::stand_in::anthropic
