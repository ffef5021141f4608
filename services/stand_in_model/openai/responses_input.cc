#include "services/stand_in_model/openai/responses_input.h"

#include <map>
#include <set>

#include "services/lib/base/status.h"
#include "services/stand_in_model/openai/item_ids.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in::openai {
namespace {

class InputReader {
 public:
  InputReader(bool has_computer, const ElidedBody& body, Prompt& prompt)
      : has_computer_(has_computer), body_(body), prompt_(prompt) {}

  void ReadItem(const Node& item) {
    const absl::string_view type =
        item["type"].OneOf({"message", "reasoning", "computer_call", "computer_call_output",
                            "function_call", "function_call_output", "future_item"},
                           "message");
    const absl::string_view role =
        type == "message"
            ? item.Required("role").OneOf({"user", "assistant", "system", "developer"})
            : "";
    const Prompt::Source source = role == "user" || absl::EndsWith(type, "_output")
                                      ? Prompt::Source::kUser
                                  : IsAnyOf(role, {"system", "developer"}) ? Prompt::Source::kSystem
                                                                           : Prompt::Source::kModel;
    prompt_.AddPiece(source, item, /*opens_reply=*/type == "reasoning");
    if (source != Prompt::Source::kModel || type == "reasoning") RequireFollower(item);
    lone_reasoning_ = "";
    item["status"].OneOf({"in_progress", "completed", "incomplete"});
    const absl::string_view id = item["id"].String();
    if (!id.empty() && !ids_.emplace(id).second) {
      item.Fail(absl::StrCat("Duplicate item found with id ", id, "."));
    }
    if (type == "reasoning") return ReadReasoning(item);
    if (source == Prompt::Source::kModel) RequireReasoning(item, type);
    if (type == "message") ReadMessage(item, role == "assistant");
    if (absl::EndsWith(type, "_call")) ReadCall(item, type);
    if (absl::EndsWith(type, "_output")) ReadOutput(item, type);
  }

  void Finish(const Node& input) {
    RequireFollower(input);
    for (const auto& [id, call] : open_calls_) {
      input.Fail(absl::StrCat("No tool output found for ",
                              call.type == "computer_call" ? "computer" : "function", " call ", id,
                              "."));
    }
  }

 private:
  struct OpenCall {
    absl::string_view type;
    absl::string_view name;
    std::set<std::string> safety_checks;
  };

  void RequireFollower(const Node& place) const {
    if (lone_reasoning_.empty()) return;
    place.Fail(
        absl::StrCat("Item '", lone_reasoning_,
                     "' of type 'reasoning' was provided without its required following item."));
  }

  void RequireReasoning(const Node& item, absl::string_view type) const {
    const absl::string_view id = item["id"].String(item["call_id"].String());
    const std::string reasoning = ReasoningIdOf(id);
    if (reasoning.empty() || ids_.contains(reasoning)) return;
    item.Fail(absl::StrCat("Item '", id, "' of type '", type,
                           "' was provided without its required 'reasoning' item: '", reasoning,
                           "'."));
  }

  void ReadReasoning(const Node& item) {
    item.AllowOnly({"type", "id", "summary", "content", "encrypted_content", "status"});
    const absl::string_view id = lone_reasoning_ = item.Required("id").String();
    item.Required("summary").Items();
    if (!item["encrypted_content"].present()) {
      item.Reject(absl::NotFoundError(
          absl::StrCat("Item with id '", id,
                       "' not found. Items are not persisted when `store` is set to false.")));
    } else if (Unseal(kReasoningSeal, item["encrypted_content"].String()) != std::string(id)) {
      item.Reject(WithReason(absl::InvalidArgumentError(absl::StrCat(
                                 "The encrypted content for item ", id, " could not be verified.")),
                             "invalid_encrypted_content"));
    }
  }

  void ReadMessage(const Node& item, bool from_model) {
    item.AllowOnly({"type", "id", "role", "content", "status", "phase"});
    item["phase"].OneOf({"commentary", "final_answer"});
    const Node content = item.Required("content");
    if (!from_model) return ReadContent(content, "");
    if (content.is_string()) return;
    for (const Node& part : content.Items()) {
      const bool refusal = part.Required("type").OneOf({"output_text", "refusal"}) == "refusal";
      part.AllowOnly({"type", refusal ? "refusal" : "text", "annotations", "logprobs"});
      part.Required(refusal ? "refusal" : "text").String();
    }
  }

  // Of a message, or of the output of `tool`.
  void ReadContent(const Node& content, absl::string_view tool) {
    if (content.is_string()) return prompt_.AddText(content.String());
    for (const Node& part : content.Items()) {
      if (part.Required("type").OneOf({"input_text", "input_image"}) == "input_text") {
        part.AllowOnly({"type", "text"});
        prompt_.AddText(part.Required("text").String());
        continue;
      }
      ReadImage(part, tool);
      if (tool.empty() && ++message_images_ > 1 && has_computer_) {
        part.Fail("Computer tool cannot use multiple image inputs.");
      }
    }
  }

  void ReadImage(const Node& image, absl::string_view tool) {
    image.AllowOnly({"type", "image_url", "detail"});
    image["detail"].OneOf({"low", "high", "auto", "original"});
    prompt_.AddImageUrl(image.Required("image_url"), body_, tool);
  }

  static std::set<std::string> IdsOfChecks(const Node& checks) {
    std::set<std::string> ids;
    for (const Node& check : checks.Items()) {
      check.AllowOnly({"id", "code", "message"});
      ids.emplace(check.Required("id").String());
    }
    return ids;
  }

  void ReadCall(const Node& item, absl::string_view type) {
    const absl::string_view id = item.Required("call_id").String();
    OpenCall call{.type = type};
    if (type == "function_call") {
      item.AllowOnly({"type", "id", "call_id", "name", "arguments", "status"});
      call.name = item.Required("name").String();
      item.Required("arguments").String();
    } else {
      item.AllowOnly(
          {"type", "id", "call_id", "action", "actions", "pending_safety_checks", "status"});
      if (item["action"].present() != item["actions"].Items().empty()) {
        item.Fail("A computer call must have exactly one of `action` and a non-empty `actions`.");
      }
      const Node pending = item["pending_safety_checks"];
      call.safety_checks = IdsOfChecks(pending);
      if (pending.present() && call.safety_checks.empty()) {
        pending.Fail("An empty array is not allowed. Leave the field out.");
      }
      if (absl::EndsWith(id, kCheckedCall)) call.safety_checks.insert(SafetyCheckId(id));
    }
    if (!open_calls_.emplace(id, call).second)
      item.Fail(absl::StrCat("Duplicate call_id ", id, "."));
  }

  void ReadOutput(const Node& item, absl::string_view type) {
    const absl::string_view id = item.Required("call_id").String();
    const auto call = open_calls_.extract(id);
    if (call.empty() || !absl::StartsWith(type, call.mapped().type)) {
      return item.Fail(absl::StrCat("No tool call found for ", type, " with call_id ", id, "."));
    }
    const Node output = item.Required("output");
    if (type == "function_call_output") {
      item.AllowOnly({"type", "id", "call_id", "output", "status"});
      return ReadContent(output, call.mapped().name);
    }
    item.AllowOnly({"type", "id", "call_id", "output", "acknowledged_safety_checks", "status"});
    output.Required("type").OneOf({"computer_screenshot"});
    ReadImage(output, "");
    std::set<std::string>& pending = call.mapped().safety_checks;
    for (const std::string& check : IdsOfChecks(item["acknowledged_safety_checks"])) {
      if (pending.erase(check) == 0) item.Fail("No pending safety check has the id " + check);
    }
    for (const std::string& check : pending) {
      item.Fail("The computer call has an unacknowledged safety check: " + check);
    }
  }

  const bool has_computer_;
  const ElidedBody& body_;
  Prompt& prompt_;
  std::set<std::string> ids_;
  std::map<absl::string_view, OpenCall> open_calls_;
  // The id of the last item, if that is a reasoning item.
  absl::string_view lone_reasoning_;
  int message_images_ = 0;
};

}  // namespace

void ReadInput(const Node& input, bool has_computer, const ElidedBody& body, Prompt& prompt) {
  if (input.is_string()) {
    prompt.AddPiece(Prompt::Source::kUser, input);
    return prompt.AddText(input.String());
  }
  const std::vector<Node> items = input.Items();
  if (items.empty()) input.Fail("At least one item is required");
  InputReader reader(has_computer, body, prompt);
  for (const Node& item : items) reader.ReadItem(item);
  reader.Finish(input);
}

}  // namespace steadyhand::stand_in::openai
