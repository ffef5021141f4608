#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "services/lib/json/json.h"
#include "services/planner/dialects/reply_decoder.h"
#include "services/planner/models/chat.h"

namespace steadyhand::planner {

// A request without its turns. They go between head and tail, with commas between them.
struct Outline {
  std::string head;
  std::string tail = "]}";
  std::vector<std::string> headers;
  // The sequence numbers of the messages that are written in the dialect's form for the newest.
  std::set<int64_t> marked;
};

// A wire format. Turns are written as JSON values with commas between them, in which
// `PictureMark` stands for each picture's base64. Stateless.
class Dialect {
 public:
  virtual ~Dialect() = default;

  virtual Outline Sketch(const Question& question) const = 0;
  virtual std::string WriteMessage(const v1::ConversationStarted& start,
                                   const v1::MessageAdded& message, bool marked) const = 0;
  // `content` is what the dialect's decoder stored.
  virtual std::string WriteReply(const std::string& content, bool drop_reasoning) const = 0;
  // `question` outlives it.
  virtual std::unique_ptr<ReplyDecoder> NewDecoder(const Question& question) const = 0;
};

const Dialect& DialectFor(wire::Api api);

// What the dialects share.

inline constexpr const char* kSummaryRequest =
    "This conversation has grown too long, and you will go on in a new one. Write a summary of it "
    "for yourself, and call no tool. Say what is done and confirmed, above all whatever was "
    "submitted, sent, paid or deleted and must not be repeated; every value that you have read and "
    "still need; what failed; and what comes next.";

std::string PictureMark(const v1::Frame& picture);
std::string PictureUrl(const v1::Frame& picture);

// The words of the parts, a line each.
std::string TextOf(const google::protobuf::RepeatedPtrField<v1::Part>& parts);

// The effort's name in lower case.
std::string EffortWord(v1::Effort effort);

// The declared tools: the provider's own as they are, and the functions with their schema under
// `schema_key`.
struct DeclaredTools {
  Json native = Json::array();
  Json functions = Json::array();
};
DeclaredTools ToolsOf(const v1::ConversationStarted& start, const char* schema_key);

// `fields` and the model's extra ones, as an object that is left open inside the list `list`.
std::string OpenList(Json fields, const wire::ModelInfo& model, absl::string_view list);

// The items of a JSON array, without its brackets.
std::string ItemsOf(const Json& array);

namespace anthropic {
inline bool IsThinking(const Json& block) {
  const std::string type = TextMember(block, "type");
  return type == "thinking" || type == "redacted_thinking";
}
const Dialect& TheDialect();
std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question);
}  // namespace anthropic

namespace openai {
const Dialect& TheDialect();
std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question);
}  // namespace openai

namespace gemini {
// Starts the id that we give a call which came without one.
inline constexpr absl::string_view kOwnIdPrefix = "unnamed-";
const Dialect& TheDialect();
std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question);
}  // namespace gemini

namespace chat {
const Dialect& TheDialect();
std::unique_ptr<ReplyDecoder> NewReplyDecoder(const Question& question);
}  // namespace chat

}  // namespace steadyhand::planner
