#include "services/stand_in_model/openai/responses_api.h"

#include <algorithm>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/openai/conventions.h"
#include "services/stand_in_model/openai/responses_answer.h"
#include "services/stand_in_model/openai/responses_input.h"
#include "services/stand_in_model/openai/vocabularies.h"

namespace steadyhand::stand_in::openai {
namespace {

constexpr int64_t kContextTokens = 1'000'000;
constexpr int64_t kMinCachedTokens = 1024;
constexpr int64_t kCacheStep = 128;

void CheckSettings(const Node& root) {
  root.AllowOnly({"model",
                  "input",
                  "instructions",
                  "tools",
                  "tool_choice",
                  "store",
                  "include",
                  "reasoning",
                  "stream",
                  "stream_options",
                  "max_output_tokens",
                  "max_tool_calls",
                  "parallel_tool_calls",
                  "prompt_cache_key",
                  "prompt_cache_retention",
                  "safety_identifier",
                  "service_tier",
                  "metadata",
                  "text",
                  "truncation",
                  "user",
                  "temperature",
                  "top_p",
                  "context_management",
                  "image",
                  "previous_response_id"});
  if (root["store"].Bool(true) || root["previous_response_id"].present()) {
    root["store"].Fail("The stand-in stores nothing: send false, and no previous_response_id.");
  }
  root["max_output_tokens"].Integer(0, 16);
  root["parallel_tool_calls"].Bool();
  root["prompt_cache_key"].String();
  for (const Node& item : root["include"].Items()) {
    item.OneOf({"reasoning.encrypted_content", "computer_call_output.output.image_url",
                "message.input_image.image_url", "message.output_text.logprobs"});
  }
  const Node reasoning = root["reasoning"];
  reasoning.AllowOnly({"effort", "summary", "context"});
  reasoning["effort"].OneOf({"none", "minimal", "low", "medium", "high", "xhigh", "max"});
  reasoning["summary"].OneOf({"auto", "concise", "detailed"});
  reasoning["context"].OneOf({"auto", "current_turn", "all_turns"});
}

// Returns whether the computer tool is among them.
bool ReadTools(const Node& tools, Transcript& transcript) {
  bool computer = false;
  std::set<absl::string_view> names;
  for (const Node& tool : tools.Items()) {
    if (tool.Required("type").OneOf({"computer", "function"}) == "computer") {
      tool.AllowOnly({"type"});
      if (std::exchange(computer, true)) tool.Fail("Only one computer tool is allowed.");
    } else {
      tool.AllowOnly({"type", "name", "description", "parameters", "strict"});
      ReadFunction(tool, names);
    }
  }
  transcript.asks_for_verdict = names.contains(kVerdictTool);
  return computer;
}

std::string CodeOf(const Failure& failure, int status) {
  if (failure.code == kSpendLimit) return "insufficient_quota";
  if (failure.code == kStaleSignature) return "invalid_encrypted_content";
  if (!failure.code.empty()) return failure.code;
  if (status >= 500) return "server_error";
  return status == 429 ? "rate_limit_exceeded" : status == 401 ? "invalid_api_key" : "";
}

class ResponsesResponder : public BearerResponder {
 public:
  using BearerResponder::BearerResponder;

  absl::StatusOr<Accepted> Read(const Json& document, const ElidedBody& body) override {
    absl::Status problem;
    const Node root(document, problem);
    CheckSettings(root);
    const Node choice = root["tool_choice"];
    settings_ = {.model = root.Required("model").String(),
                 .reasons = root["reasoning"]["effort"].String() != "none",
                 .shows_reasoning = root["reasoning"]["summary"].present(),
                 .tools = root["tools"].present() ? root["tools"].Dump() : "[]",
                 .tool_choice = choice.present() ? choice.Dump() : Quote("auto")};
    if (!IsAnyOf(context().script.ModelLike(settings_.model), {"gpt-6.1-sol", "gpt-6-astra"})) {
      root.Reject(WithReason(
          absl::NotFoundError(absl::StrCat("The model `", settings_.model, "` does not exist.")),
          "model_not_found"));
    }
    Transcript& transcript = prompt_.transcript();
    transcript.forbids_calls =
        !choice.is_object() && choice.OneOf({"none", "auto", "required"}) == "none";
    const bool has_computer = ReadTools(root["tools"], transcript);
    prompt_.AddPiece(Prompt::Source::kSystem, root["tools"]);
    prompt_.AddPiece(Prompt::Source::kSystem, root["instructions"]);
    prompt_.AddText(root["instructions"].String());
    ReadInput(root.Required("input"), has_computer, body, prompt_);
    stream_ = root["stream"].Bool();
    RETURN_IF_ERROR(problem);
    RETURN_IF_ERROR(CheckLimits(context().script.limits));
    return Accepted{transcript, stream_, prompt_.images()};
  }

  int64_t RatedTokens() const override { return prompt_.tokens(); }

  absl::StatusOr<Rendering> Render(const Cue& cue) override {
    ASSIGN_OR_RETURN(
        const std::vector<Call> calls,
        Translate(cue.reply.calls, ComputerToolVocabulary(), prompt_.transcript().screenshot));
    const InputUsage input =
        prompt_.UseCache(context().cache, settings_.model, kMinCachedTokens, kCacheStep);
    const ResponsesAnswer answer(settings_, input, cue, calls);
    return Rendering{stream_ ? answer.Events() : std::vector{answer.Whole()}, input,
                     answer.output_tokens()};
  }

  ErrorReply Describe(const Failure& failure) const override {
    ErrorReply error = PlainError(failure);
    const std::string code = CodeOf(failure, error.status);
    const JsonField fields =
        JsonField::AllOf(JsonObject({{"message", Quote(error.message)},
                                     {"param", "null"},
                                     {"code", code.empty() ? "null" : Quote(code)}}));
    const std::string type =
        error.status >= 500 || error.status == 429 ? code : "invalid_request_error";
    error.body = JsonObject({{"error", TypedObject(type, {fields})}});
    // Later than any event that it can follow.
    error.event = SseEvent("error", TypedObject("error", {fields, {"sequence_number", INT32_MAX}}));
    error.headers = RetryHeaders(failure);
    return error;
  }

 private:
  absl::Status CheckLimits(const Limits& limits) const {
    if (prompt_.images() > limits.images) {
      return absl::InvalidArgumentError(absl::StrCat("Exceeded maximum number of images (",
                                                     limits.images, ") allowed in the request."));
    }
    if (prompt_.tokens() <= std::min(kContextTokens, limits.context_tokens))
      return absl::OkStatus();
    return WithReason(
        absl::InvalidArgumentError("Your input exceeds the context window of this model."),
        "context_length_exceeded");
  }

  Prompt prompt_;
  ResponsesAnswer::Settings settings_;
  bool stream_ = false;
};

}  // namespace

std::unique_ptr<Responder> NewResponsesResponder(const Context& context) {
  return std::make_unique<ResponsesResponder>(context);
}

}  // namespace steadyhand::stand_in::openai
