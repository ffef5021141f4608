#include "services/planner/providers/endpoint.h"

#include <unistd.h>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"

namespace steadyhand::planner {
namespace {

std::string VertexHost(const std::string& region) {
  if (region == "global") return "aiplatform.googleapis.com";
  if (region == "us" || region == "eu") return "aiplatform." + region + ".rep.googleapis.com";
  return region + "-aiplatform.googleapis.com";
}

std::string UsualBaseUrl(const wire::ProviderConfig& config) {
  switch (config.api()) {
    case wire::API_BEDROCK:
      return "https://bedrock-mantle." + config.region() + ".api.aws";
    case wire::API_BEDROCK_INVOKE:
      return "https://bedrock-runtime." + config.region() + ".amazonaws.com";
    case wire::API_VERTEX:
      return "https://" + VertexHost(config.region());
    case wire::API_OPENAI:
      return "https://api.openai.com";
    case wire::API_GEMINI:
      return "https://generativelanguage.googleapis.com";
    default:
      return "https://api.anthropic.com";
  }
}

std::string KeyHeader(wire::Api api) {
  if (api == wire::API_ANTHROPIC) return "x-api-key: ";
  return api == wire::API_GEMINI ? "x-goog-api-key: " : "authorization: Bearer ";
}

}  // namespace

Endpoint::Endpoint(const wire::ProviderConfig& config, const Variables& variables,
                   http::Client& client)
    : config_(config), cloud_(NewCloudCredentials(config, variables, client)) {}

absl::StatusOr<std::string> Endpoint::Key() const {
  if (const std::string& file = config_.api_key_file(); !file.empty()) {
    ASSIGN_OR_RETURN(std::string key, ReadCredentialFile(file));
    if (FilledLines(key).size() == 1) return key;
    return absl::FailedPreconditionError(file + " must hold only the key, on one line");
  }
  if (!config_.api_key().empty() || config_.api() == wire::API_CHAT_COMPLETIONS) {
    return config_.api_key();
  }
  return absl::FailedPreconditionError(HowToGiveAKey(config_));
}

absl::Status Endpoint::Check() const {
  const std::string provider = "the provider " + Quote(config_.name());
  const auto lacks = [&](absl::string_view field) {
    return absl::FailedPreconditionError(absl::StrCat(
        provider, " has no ", field, ": give it under `providers` in the planner's configuration"));
  };
  if (config_.api() == wire::API_CHAT_COMPLETIONS && config_.base_url().empty()) {
    return lacks("base_url");
  }
  RETURN_IF_ERROR(Annotate(cloud_ != nullptr ? cloud_->Check() : Key().status(),
                           "the planner has no model API key for " + provider));
  if (!config_.ca_file().empty() && access(config_.ca_file().c_str(), R_OK) != 0) {
    return absl::FailedPreconditionError(provider + " cannot read its ca_file " +
                                         config_.ca_file());
  }
  if (IsOnAws(config_.api()) && config_.region().empty()) return lacks("region");
  if (config_.api() == wire::API_VERTEX && config_.project().empty()) return lacks("project");
  return absl::OkStatus();
}

std::string Endpoint::UrlOf(const std::string& model, bool streams) const {
  const std::string given = config_.base_url().empty() ? UsualBaseUrl(config_) : config_.base_url();
  // Vendors' SDKs differ in whether a base URL holds the start of the path.
  absl::string_view base = absl::StripSuffix(given, "/");
  base = absl::StripSuffix(base, config_.api() == wire::API_GEMINI ? "/v1beta" : "/v1");
  switch (config_.api()) {
    case wire::API_BEDROCK:
      return absl::StrCat(absl::StripSuffix(base, "/anthropic"), "/anthropic/v1/messages");
    case wire::API_BEDROCK_INVOKE:
      return absl::StrCat(base, "/model/", http::PercentEncode(model),
                          streams ? "/invoke-with-response-stream" : "/invoke");
    case wire::API_VERTEX:
      return absl::StrCat(base, "/v1/projects/", http::PercentEncode(config_.project(), ":"),
                          "/locations/", config_.region(), "/publishers/anthropic/models/",
                          http::PercentEncode(model, "@"),
                          streams ? ":streamRawPredict" : ":rawPredict");
    case wire::API_OPENAI:
      return absl::StrCat(base, "/v1/responses");
    case wire::API_GEMINI:
      return absl::StrCat(base, "/v1beta/models/", http::PercentEncode(model),
                          streams ? ":streamGenerateContent?alt=sse" : ":generateContent");
    case wire::API_CHAT_COMPLETIONS:
      return absl::StrCat(base, "/v1/chat/completions");
    default:
      return absl::StrCat(base, "/v1/messages");
  }
}

absl::StatusOr<http::Request> Endpoint::Prepare(const std::string& model, bool streams,
                                                const std::stop_token& stop) {
  RETURN_IF_ERROR(Check());
  http::Request request = RequestTo(config_, UrlOf(model, streams));
  request.headers.emplace_back("content-type: application/json");
  if (cloud_ != nullptr) {
    RETURN_IF_ERROR(cloud_->Authorize(request, stop));
    return request;
  }
  ASSIGN_OR_RETURN(const std::string key, Key());
  if (!key.empty()) request.headers.push_back(KeyHeader(config_.api()) + key);
  return request;
}

bool Endpoint::ForgetCredentials() { return cloud_ != nullptr && cloud_->Forget(); }

}  // namespace steadyhand::planner
