#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/unit/stand_in_model/fixture.h"

namespace steadyhand::stand_in {

// A client of one route, which keeps its conversation in `request`. Its screen is 400x200.
class Dialogue : public Api {
 public:
  // `api` is named as in the log.
  Dialogue(std::string api, const std::string& script);

  // Forgets the conversation, and begins one with `text` and a screenshot.
  void Begin(const std::string& text);
  Outcome Ask() { return Send(request); }
  // Asks, and appends the reply and an answer with `result` to each of its calls.
  Json Advance(const std::string& result = "OK");
  // Forbids calls, and asks for a summary.
  Outcome AskForSummary();
  std::string AskForStream();
  std::string TextOf(const Outcome& outcome) const;

  // Expects that each JSON patch, applied alone, has the request refused with those words.
  void ExpectRefusals(const std::vector<std::pair<std::string, std::string>>& patches);

  Json request;

 private:
  void AppendResponses(const Json& reply, const std::string& result);
  void AppendGemini(const Json& reply, const std::string& result);
  void AppendChat(const Json& reply, const std::string& result);
  void Say(const std::string& text, bool with_screenshot);

  std::string api_;
};

std::string SetAt(const std::string& pointer, const Json& value);
std::string RemoveAt(const std::string& pointer);

}  // namespace steadyhand::stand_in
