#pragma once

#include <string>
#include <vector>

#include "services/stand_in_model/json/writer.h"
#include "services/stand_in_model/provider/usage.h"
#include "services/stand_in_model/script/player.h"

namespace steadyhand::stand_in::openai {

// A scripted reply in the form of Chat Completions.
class ChatAnswer {
 public:
  // `calls` are the cue's, translated.
  ChatAnswer(absl::string_view model, const ChatStyle& style, const InputUsage& input,
             const Cue& cue, const std::vector<Call>& calls);

  std::string Whole() const;
  std::vector<std::string> Events(bool with_usage) const;

 private:
  struct ToolCall {
    std::string id;
    std::string name;
    std::string arguments;
  };

  std::string head_;
  std::string usage_;
  std::string finish_reason_;
  const char* reasoning_key_;
  uint64_t seed_;
  bool unknown_parts_;
  // Its text ends with the calls, if the server leaves them there.
  Reply said_;
  std::vector<ToolCall> calls_;
};

}  // namespace steadyhand::stand_in::openai
