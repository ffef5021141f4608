#include "services/stand_in_model/router/router.h"

#include <memory>
#include <utility>

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/stand_in_model/anthropic/messages_api.h"
#include "services/stand_in_model/cloud/aws_credentials.h"
#include "services/stand_in_model/cloud/google_credentials.h"
#include "services/stand_in_model/gemini/generate_content.h"
#include "services/stand_in_model/http/url.h"
#include "services/stand_in_model/openai/chat_api.h"
#include "services/stand_in_model/openai/responses_api.h"

namespace steadyhand::stand_in {
namespace {

struct Route {
  std::string api;
  // Empty if the body names it.
  std::string model;
  // Null if no model is served at the path.
  std::unique_ptr<Responder> responder;
};

Route ToClaude(const char* api, const Context& context, const anthropic::Address& address) {
  return {api, address.model, anthropic::NewResponder(context, address)};
}

Route FindRoute(const Context& context) {
  using anthropic::Platform;
  static const LazyRE2 kInvoke = {"/model/(.+)/invoke(-with-response-stream)?"};
  static const LazyRE2 kVertex = {
      "/v1/projects/[^/]+/locations/([^/]+)/publishers/anthropic/models/([^/]+):"
      "(?:rawPredict|streamRawPredict)"};
  static const LazyRE2 kGemini = {"/v1beta/models/([^/]+):(?:g|(streamG))enerateContent"};
  const std::string path = PercentDecode(context.http.path);
  if (path == "/v1/messages") return ToClaude("anthropic", context, {});
  if (path == "/anthropic/v1/messages") return ToClaude("bedrock", context, {Platform::kBedrock});
  if (path == "/v1/responses") return {"openai", "", openai::NewResponsesResponder(context)};
  if (path == "/v1/chat/completions") return {"chat", "", openai::NewChatResponder(context)};
  std::string model;
  std::string stream;
  if (RE2::FullMatch(path, *kInvoke, &model, &stream)) {
    return ToClaude("bedrock-invoke", context, {Platform::kBedrockInvoke, model, !stream.empty()});
  }
  if (std::string location; RE2::FullMatch(path, *kVertex, &location, &model)) {
    return ToClaude("vertex", context,
                    {.platform = Platform::kVertex, .model = model, .location = location});
  }
  if (RE2::FullMatch(path, *kGemini, &model, &stream)) {
    return {"gemini", model, gemini::NewResponder(context, model, !stream.empty())};
  }
  return {};
}

}  // namespace

Router::Router(Script script, std::string api_key, PublicKey google_key)
    : player_(std::move(script)),
      api_key_(std::move(api_key)),
      google_key_(std::move(google_key)) {}

HttpResponse Router::Respond(const HttpRequest& http) {
  if (std::optional<HttpResponse> response = AskModel(http)) return *std::move(response);
  if (std::optional<HttpResponse> response = IssueCredentials(http)) {
    response->notes.api = "credentials";
    return *std::move(response);
  }
  const Failure failure{
      404, absl::StrCat("Not found: the stand-in serves no ", http.method, " ", http.path)};
  HttpResponse response;
  SetError(
      anthropic::NewResponder({http, player_.script(), api_key_, cache_}, {})->Describe(failure),
      response);
  return response;
}

std::optional<HttpResponse> Router::AskModel(const HttpRequest& http) {
  if (http.method != "POST") return std::nullopt;
  const Route route = FindRoute({http, player_.script(), api_key_, cache_});
  if (route.responder == nullptr) return std::nullopt;
  HttpResponse response =
      stand_in::Respond(http, route.model, *route.responder, player_, LimiterOf(route.api));
  response.notes.api = route.api;
  return response;
}

std::optional<HttpResponse> Router::IssueCredentials(const HttpRequest& http) const {
  static const LazyRE2 kImpersonation = {
      "POST /v1/projects/-/serviceAccounts/[^/]+:generateAccessToken"};
  const absl::Duration lifetime = player_.script().token_lifetime;
  const std::string call = absl::StrCat(http.method, " ", http.path);
  if (IsAnyOf(call, {"POST /sts", "POST /sts/"})) return AssumeRoleWithWebIdentity(http, lifetime);
  if (call == "POST /token") return GrantAtOAuth(http, google_key_, lifetime);
  if (call == "POST /v1/token") return ExchangeIdentityToken(http, lifetime);
  if (RE2::FullMatch(call, *kImpersonation)) return Impersonate(http, lifetime);
  if (call == "GET /computeMetadata/v1/instance/service-accounts/default/token") {
    return GrantFromMetadata(http, lifetime);
  }
  return std::nullopt;
}

RateLimiter& Router::LimiterOf(const std::string& api) {
  const absl::MutexLock lock(&mutex_);
  return limiters_.try_emplace(api, player_.script().rate_limit).first->second;
}

}  // namespace steadyhand::stand_in
