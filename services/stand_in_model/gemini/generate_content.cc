#include "services/stand_in_model/gemini/generate_content.h"

#include <algorithm>
#include <utility>

#include "services/lib/base/status.h"
#include "services/stand_in_model/gemini/answer.h"
#include "services/stand_in_model/gemini/contents.h"
#include "services/stand_in_model/gemini/proto_json.h"
#include "services/stand_in_model/gemini/settings.h"
#include "services/stand_in_model/gemini/vocabulary.h"
#include "services/stand_in_model/http/url.h"

namespace steadyhand::stand_in::gemini {
namespace {

constexpr int64_t kContextTokens = 1'048'576;
constexpr int64_t kMinCachedTokens = 1024;

class GeminiResponder : public Responder {
 public:
  GeminiResponder(const Context& context, std::string model, bool stream)
      : context_(context), model_(std::move(model)), form_{.model = model_, .stream = stream} {}

  absl::Status Authenticate() const override {
    std::string key(context_.http.Header("x-goog-api-key"));
    if (key.empty()) key = ParseForm(context_.http.query)["key"];
    if (key == context_.api_key) return absl::OkStatus();
    if (key.empty())
      return absl::PermissionDeniedError(
          "Method doesn't allow unregistered callers. Please use an API key.");
    return absl::InvalidArgumentError("API key not valid. Please pass a valid API key.");
  }

  absl::StatusOr<Accepted> Read(const Json& document, const ElidedBody& body) override {
    if (!IsAnyOf(context_.script.ModelLike(model_), {"gemini-3.8-flash", "gemini-3.5-flash"})) {
      return absl::NotFoundError(
          absl::StrCat("models/", model_, " is not found for API version v1beta."));
    }
    if (form_.stream && ParseForm(context_.http.query)["alt"] != "sse") {
      return absl::InvalidArgumentError("The stand-in streams only with alt=sse.");
    }
    absl::Status problem;
    const Node root(document, problem);
    AllowFields(root, {"contents", "systemInstruction", "tools", "toolConfig", "generationConfig",
                       "safetySettings", "serviceTier"});
    form_.shows_thoughts = ReadGenerationConfig(Field(root, "generationConfig"));
    ReadTools(root, prompt_.transcript());
    prompt_.AddPiece(Prompt::Source::kSystem, root["tools"]);
    ReadContents(root, body, prompt_);
    const Limits& limits = context_.script.limits;
    if (prompt_.images() > limits.images) {
      root.Fail(absl::StrCat("The request has too many images: ", prompt_.images(), " > ",
                             limits.images));
    }
    if (const int64_t most = std::min(kContextTokens, limits.context_tokens);
        prompt_.tokens() > most) {
      root.Fail(absl::StrCat("The input token count (", prompt_.tokens(),
                             ") exceeds the maximum number of tokens allowed (", most, ")."));
    }
    RETURN_IF_ERROR(problem);
    return Accepted{prompt_.transcript(), form_.stream, prompt_.images()};
  }

  int64_t RatedTokens() const override { return prompt_.tokens(); }

  absl::StatusOr<Rendering> Render(const Cue& cue) override {
    ASSIGN_OR_RETURN(std::vector<Call> calls, Translate(cue.reply.calls, DesktopVocabulary(),
                                                        prompt_.transcript().screenshot));
    return RenderAnswer(form_, prompt_.UseCache(context_.cache, model_, kMinCachedTokens, 1), cue,
                        std::move(calls));
  }

  ErrorReply Describe(const Failure& failure) const override {
    return GoogleError(
        failure.code == kStaleSignature ? Failure{400, "Corrupted thought signature."} : failure);
  }

  Wire wire() const override { return {.takes_web_safe_base64 = true}; }

 private:
  const Context context_;
  const std::string model_;
  Form form_;
  Prompt prompt_;
};

}  // namespace

std::unique_ptr<Responder> NewResponder(const Context& context, const std::string& model,
                                        bool stream) {
  return std::make_unique<GeminiResponder>(context, model, stream);
}

}  // namespace steadyhand::stand_in::gemini
