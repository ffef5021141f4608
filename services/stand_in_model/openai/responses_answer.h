#pragma once

#include <string>
#include <vector>

#include "services/stand_in_model/json/writer.h"
#include "services/stand_in_model/provider/usage.h"
#include "services/stand_in_model/script/player.h"

namespace steadyhand::stand_in::openai {

// A scripted reply in the Responses API's form.
class ResponsesAnswer {
 public:
  struct Settings {
    absl::string_view model;
    bool reasons = true;
    bool shows_reasoning = false;
    // Parts of the request that a response repeats, as JSON.
    std::string tools;
    std::string tool_choice;
  };

  // `calls` are the cue's, translated.
  ResponsesAnswer(const Settings& settings, const InputUsage& input, const Cue& cue,
                  const std::vector<Call>& calls);

  std::string Whole() const;
  std::vector<std::string> Events() const;
  int64_t output_tokens() const { return output_tokens_; }

 private:
  struct Event {
    std::string type;
    JsonFields fields;
  };
  struct Item {
    std::string id;
    std::string added;
    std::string done;
    // Between the two.
    std::vector<Event> events;
  };

  std::string NextId(absl::string_view kind) const;
  void AddReasoning(const std::string& summary);
  void AddMessage(const Reply& reply, bool refuses, bool final);
  void AddCalls(const std::vector<Call>& calls, const Cue& cue);
  void AddComputerCall(const std::vector<std::string>& actions, const std::string& safety_check,
                       bool truncated);
  void AddFunctionCall(const Call& call, bool truncated);
  std::string Response(absl::string_view status, const JsonFields& fields) const;

  std::string tag_;
  std::string head_;
  InputUsage input_;
  uint64_t seed_;
  bool unknown_parts_;
  // Empty if the response is complete.
  std::string incomplete_reason_;
  std::vector<Item> items_;
  int64_t reasoning_tokens_ = 0;
  int64_t output_tokens_ = 0;
};

}  // namespace steadyhand::stand_in::openai
