#include "services/stand_in_model/gemini/contents.h"

#include <deque>
#include <optional>

#include <absl/strings/str_cat.h>

#include "services/stand_in_model/gemini/proto_json.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in::gemini {
namespace {

class ContentsReader {
 public:
  ContentsReader(const ElidedBody& body, Prompt& prompt) : body_(body), prompt_(prompt) {}

  void ReadContent(const Node& content, Prompt::Source source) {
    AllowFields(content, {"role", "parts"});
    const std::vector<Node> parts = content["parts"].Items();
    if (parts.empty()) content.Fail("contents.parts must not be empty.");
    const bool from_model = source == Prompt::Source::kModel;
    // Only the turn since the user last spoke needs its signatures.
    if (!from_model && open_calls_.empty()) unsigned_call_.reset();
    for (const Node& part : parts) {
      prompt_.AddPiece(source, part);
      ReadPart(part, from_model);
    }
    if (!from_model) RequireAnswered(content);
  }

  void Finish(const Node& contents) const {
    RequireAnswered(contents);
    if (unsigned_call_)
      unsigned_call_->Fail("Function call is missing a thought_signature in functionCall parts.");
  }

 private:
  void RequireAnswered(const Node& place) const {
    if (open_calls_.empty()) return;
    place.Fail(
        "Please ensure that the number of function response parts is equal to the number of "
        "function call parts of the function call turn.");
  }

  void ReadPart(const Node& part, bool from_model) {
    // The last is what the fault `unknown_parts` sends.
    AllowFields(part, {"text", "thought", "thoughtSignature", "inlineData", "mediaResolution",
                       from_model ? "functionCall" : "functionResponse",
                       from_model ? "futurePart" : "text"});
    const Node signature = Field(part, "thoughtSignature");
    if (signature.present() && signature.String() != "skip_thought_signature_validator" &&
        !Unseal(kThoughtSeal, signature.String())) {
      part.Fail("Corrupted thought signature.");
    }
    if (const Node call = Field(part, "functionCall"); call.present()) {
      AllowFields(call, {"id", "name", "args"});
      call.Required("name").String();
      if (open_calls_.empty() && !signature.present() && !unsigned_call_) unsigned_call_ = part;
      open_calls_.push_back(call);
    } else if (const Node response = Field(part, "functionResponse"); response.present()) {
      ReadResponse(response);
    } else if (const Node blob = Field(part, "inlineData"); blob.present()) {
      ReadBlob(blob, "");
    } else if (!from_model) {
      prompt_.AddText(part.Required("text").String());
    }
  }

  void ReadBlob(const Node& blob, absl::string_view tool) {
    AllowFields(blob, {"mimeType", "data"});
    prompt_.AddImage(blob, RequiredField(blob, "mimeType").String(), blob.Required("data").String(),
                     body_, tool);
  }

  void ReadResponse(const Node& response) {
    AllowFields(response, {"id", "name", "response", "parts"});
    if (open_calls_.empty()) {
      return response.Fail(
          "Please ensure that function response turn comes immediately after a function call "
          "turn.");
    }
    const Node call = open_calls_.front();
    open_calls_.pop_front();
    const absl::string_view name = call["name"].String();
    if (response["name"].String() != name || response["id"].String() != call["id"].String()) {
      response.Fail(absl::StrCat(
          "Responses must come in the order of the calls, with their names and ids. Expected ",
          name, " ", call["id"].String()));
    }
    const Node result = response.Required("response");
    for (const auto& [key, value] : result.Members()) {
      prompt_.AddText(
          absl::StrCat(key, ": ", value.is_string() ? std::string(value.String()) : value.Dump()));
    }
    CheckAcknowledgement(call["args"]["safety_decision"].present(), result);
    for (const Node& part : response["parts"].Items()) {
      AllowFields(part, {"inlineData"});
      ReadBlob(RequiredField(part, "inlineData"), name);
    }
  }

  static void CheckAcknowledgement(bool asked, const Node& result) {
    const Node field = result["safety_acknowledgement"];
    const bool acknowledged = field.is_bool() ? field.Bool() : field.String() == "true";
    if (acknowledged && !asked) field.Fail("The function call has no safety decision.");
    if (asked && !acknowledged) {
      field.Fail("The safety decision of the function call must be acknowledged.");
    }
  }

  const ElidedBody& body_;
  Prompt& prompt_;
  std::deque<Node> open_calls_;
  std::optional<Node> unsigned_call_;
};

}  // namespace

void ReadContents(const Node& root, const ElidedBody& body, Prompt& prompt) {
  ContentsReader reader(body, prompt);
  if (const Node system = Field(root, "systemInstruction"); system.present()) {
    reader.ReadContent(system, Prompt::Source::kSystem);
  }
  const std::vector<Node> contents = root["contents"].Items();
  if (contents.empty()) root["contents"].Fail("contents is not specified");
  for (const Node& content : contents) {
    const bool from_model = content["role"].OneOf({"user", "model"}) == "model";
    reader.ReadContent(content, from_model ? Prompt::Source::kModel : Prompt::Source::kUser);
  }
  reader.Finish(root["contents"]);
}

}  // namespace steadyhand::stand_in::gemini
