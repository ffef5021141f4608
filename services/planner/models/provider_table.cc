#include "services/planner/models/provider_table.h"

#include <algorithm>
#include <array>
#include <set>

#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::planner {
namespace {

constexpr int kUsualConcurrentCalls = 64;

struct BuiltIn {
  absl::string_view name;
  wire::Api api;
  // With "_FILE" after it, this names a file with the key.
  const char* key_variable;
  const char* url_variable;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {"anthropic", wire::API_ANTHROPIC, "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
    {"bedrock", wire::API_BEDROCK, "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL"},
    {"bedrock-invoke", wire::API_BEDROCK_INVOKE, "AWS_BEARER_TOKEN_BEDROCK",
     "ANTHROPIC_BEDROCK_BASE_URL"},
    {"vertex", wire::API_VERTEX, "GOOGLE_OAUTH_ACCESS_TOKEN", "ANTHROPIC_VERTEX_BASE_URL"},
    {"openai", wire::API_OPENAI, "OPENAI_API_KEY", "OPENAI_BASE_URL"},
    {"gemini", wire::API_GEMINI, "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"},
    {"open", wire::API_CHAT_COMPLETIONS, "OPEN_MODEL_API_KEY", "OPEN_MODEL_BASE_URL"},
});

const BuiltIn* FindBuiltIn(absl::string_view name) {
  const auto* found = std::ranges::find(kBuiltIns, name, &BuiltIn::name);
  return found == kBuiltIns.end() ? nullptr : found;
}

bool HasKey(const wire::ProviderConfig& provider) {
  return !provider.api_key().empty() || !provider.api_key_file().empty();
}

void FillIn(std::string* field, const std::string& value) {
  if (field->empty()) *field = value;
}

// Only a built-in provider gets a key from the variables, so none reaches another server unasked.
void ResolveBuiltIn(wire::ProviderConfig& provider, const BuiltIn& usual,
                    const Variables& variables) {
  if (provider.api() == wire::API_UNSPECIFIED) provider.set_api(usual.api);
  FillIn(provider.mutable_base_url(), variables(usual.url_variable));
  if (HasKey(provider) || provider.credentials() != wire::CREDENTIALS_UNSPECIFIED) return;
  provider.set_api_key(variables(usual.key_variable));
  provider.set_api_key_file(variables(absl::StrCat(usual.key_variable, "_FILE")));
  if (HasKey(provider)) return;
  if (IsOnAws(usual.api) && !variables("AWS_ACCESS_KEY_ID").empty()) {
    provider.set_credentials(wire::CREDENTIALS_AWS_STATIC);
  } else if (IsOnAws(usual.api) && !variables("AWS_WEB_IDENTITY_TOKEN_FILE").empty()) {
    provider.set_credentials(wire::CREDENTIALS_AWS_WEB_IDENTITY);
  } else if (usual.api == wire::API_VERTEX) {
    provider.set_credentials(wire::CREDENTIALS_GOOGLE_FILE);
  }
}

void ResolveCloud(wire::ProviderConfig& provider, const Variables& variables) {
  if (IsOnAws(provider.api())) {
    FillIn(provider.mutable_region(), variables("AWS_REGION"));
    FillIn(provider.mutable_region(), variables("AWS_DEFAULT_REGION"));
  } else if (provider.api() == wire::API_VERTEX) {
    FillIn(provider.mutable_region(), variables("CLOUD_ML_REGION"));
    FillIn(provider.mutable_region(), "global");
    FillIn(provider.mutable_project(), variables("ANTHROPIC_VERTEX_PROJECT_ID"));
  }
  if (provider.credentials() == wire::CREDENTIALS_AWS_WEB_IDENTITY) {
    FillIn(provider.mutable_role_arn(), variables("AWS_ROLE_ARN"));
    FillIn(provider.mutable_credentials_file(), variables("AWS_WEB_IDENTITY_TOKEN_FILE"));
    FillIn(provider.mutable_token_url(), variables("AWS_ENDPOINT_URL_STS"));
  } else if (provider.credentials() == wire::CREDENTIALS_GOOGLE_FILE) {
    FillIn(provider.mutable_credentials_file(), variables("GOOGLE_APPLICATION_CREDENTIALS"));
  }
}

// Empty if nothing is.
absl::string_view WhatIsAmiss(const wire::ProviderConfig& provider) {
  static const RE2 kUrl(R"((?i)(https?://[^/@\s?#]+(/[^\s?#]*)?)?)");
  if (!RE2::FullMatch(provider.name(), "[A-Za-z0-9._-]{1,63}")) {
    return "the name is not 1 to 63 letters, digits or \"._-\"";
  }
  if (provider.api() == wire::API_UNSPECIFIED) return "api is missing";
  if (const BuiltIn* usual = FindBuiltIn(provider.name()); usual && usual->api != provider.api()) {
    return "a built-in provider keeps its api: choose another name";
  }
  // It is recorded with each request.
  if (!RE2::FullMatch(provider.base_url(), kUrl) || !RE2::FullMatch(provider.token_url(), kUrl)) {
    return "a URL starts with http:// or https://, and has no user, password or query";
  }
  if (!RE2::FullMatch(provider.region(), "[a-z0-9-]{0,63}")) return "region is no region's name";
  if (provider.max_concurrent_calls() < 0) return "max_concurrent_calls is negative";
  if (provider.credentials() == wire::CREDENTIALS_UNSPECIFIED) {
    const bool names_some = !provider.credentials_file().empty() || !provider.role_arn().empty();
    return names_some ? "credentials_file and role_arn need `credentials`" : "";
  }
  if (HasKey(provider)) return "give either a key or `credentials`";
  const bool suits = provider.credentials() <= wire::CREDENTIALS_AWS_WEB_IDENTITY
                         ? IsOnAws(provider.api())
                         : provider.api() == wire::API_VERTEX;
  return suits ? "" : "these credentials are another cloud's";
}

}  // namespace

absl::Status ResolveProviders(wire::PlannerConfig& config, const Variables& variables) {
  for (const BuiltIn& usual : kBuiltIns) {
    if (std::ranges::count(config.providers(), usual.name, &wire::ProviderConfig::name) == 0) {
      config.add_providers()->set_name(std::string(usual.name));
    }
  }
  std::set<std::string> names;
  for (wire::ProviderConfig& provider : *config.mutable_providers()) {
    if (const BuiltIn* usual = FindBuiltIn(provider.name())) {
      ResolveBuiltIn(provider, *usual, variables);
    }
    ResolveCloud(provider, variables);
    if (provider.max_concurrent_calls() == 0) {
      provider.set_max_concurrent_calls(kUsualConcurrentCalls);
    }
    const absl::string_view fault =
        names.insert(provider.name()).second ? WhatIsAmiss(provider) : "it is listed twice";
    if (!fault.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("provider ", Quote(provider.name()), ": ", fault));
    }
  }
  return absl::OkStatus();
}

std::string HowToGiveAKey(const wire::ProviderConfig& provider) {
  const BuiltIn* usual = FindBuiltIn(provider.name());
  if (usual == nullptr) return "give it an api_key_file";
  return absl::StrCat(
      "set ", usual->key_variable,
      IsOnAws(usual->api) ? ", AWS_ACCESS_KEY_ID or AWS_WEB_IDENTITY_TOKEN_FILE" : "",
      " where it runs");
}

bool IsOnAws(wire::Api api) { return api == wire::API_BEDROCK || api == wire::API_BEDROCK_INVOKE; }

std::string DialectName(wire::Api api) {
  switch (api) {
    case wire::API_OPENAI:
      return "openai";
    case wire::API_GEMINI:
      return "gemini";
    case wire::API_CHAT_COMPLETIONS:
      return "chat";
    default:
      return "anthropic";
  }
}

}  // namespace steadyhand::planner
