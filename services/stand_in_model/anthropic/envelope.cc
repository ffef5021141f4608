#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "services/lib/base/status.h"
#include "services/stand_in_model/anthropic/readers.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr absl::string_view kCurrentVersion = "2026-10-21";

absl::Status ReadVersion(const Headers& headers, const Node& root, Request& request) {
  absl::string_view version = HeaderOf(headers, "anthropic-version");
  if (request.platform == Platform::kVertex || request.platform == Platform::kBedrockInvoke) {
    const bool vertex = request.platform == Platform::kVertex;
    version = root.Required("anthropic_version")
                  .OneOf({kCurrentVersion, vertex ? "vertex-2023-10-16" : "bedrock-2023-05-31"});
  } else if (version.empty()) {
    return absl::InvalidArgumentError("anthropic-version: header is required");
  } else if (!IsAnyOf(version, {kCurrentVersion, "2023-06-01"})) {
    return absl::InvalidArgumentError(
        absl::StrCat("anthropic-version: \"", version, "\" is not a valid version"));
  } else {
    root["anthropic_version"].Forbid();
  }
  request.current_version = version == kCurrentVersion;
  return absl::OkStatus();
}

void ReadBetas(const Headers& headers, const Node& root, Request& request) {
  if (request.platform == Platform::kBedrockInvoke) {
    for (const Node& beta : root["anthropic_beta"].Items()) request.betas.emplace(beta.String());
    if (request.betas.contains(kCompactionBeta)) {
      root["anthropic_beta"].Fail(absl::StrCat("invalid beta flag: ", kCompactionBeta));
    }
  } else {
    root["anthropic_beta"].Forbid();
    for (const absl::string_view beta : absl::StrSplit(HeaderOf(headers, "anthropic-beta"), ',')) {
      request.betas.emplace(absl::StripAsciiWhitespace(beta));
    }
  }
  if (request.platform != Platform::kAnthropic) root["thread"].Forbid();
}

// The Claude API's id for a model. Empty if `id` is not in the platform's form.
std::string PlainId(absl::string_view id, Platform platform) {
  if (platform == Platform::kBedrockInvoke) {
    for (const char* profile : {"global.", "us.", "eu.", "apac.", "jp.", "au."}) {
      if (absl::ConsumePrefix(&id, profile)) break;
    }
    id = absl::StripSuffix(absl::StripSuffix(id, "-v1:0"), "-v1");
  }
  if (IsBedrock(platform) && !absl::ConsumePrefix(&id, "anthropic.")) return "";
  std::string plain(id);
  if (platform == Platform::kVertex) std::ranges::replace(plain, '@', '-');
  return plain;
}

// InvokeModel knows these only by an id that ends in a version.
bool LacksItsVersion(absl::string_view id) {
  if (absl::StrContains(id, "-4-5")) return !absl::EndsWith(id, "-v1:0");
  return absl::EndsWith(id, "claude-opus-4-6");
}

}  // namespace

absl::Status ReadEnvelope(const Headers& headers, const Node& root, const Address& address,
                          Request& request) {
  request.platform = address.platform;
  RETURN_IF_ERROR(ReadVersion(headers, root, request));
  if (!absl::StartsWithIgnoreCase(HeaderOf(headers, "content-type"), "application/json")) {
    return absl::InvalidArgumentError("content-type: header must be application/json");
  }
  ReadBetas(headers, root, request);
  if (!address.model.empty()) root["model"].Forbid();
  request.model_id = address.model.empty() ? root.Required("model").String() : address.model;
  request.stream = root["stream"].Bool(address.stream);
  if (address.platform == Platform::kBedrockInvoke) {
    root["stream"].Forbid();
    root["cache_control"].Forbid();
  }
  return absl::OkStatus();
}

absl::Status ChooseModel(const Address& address, const Script& script, Request& request) {
  const absl::string_view like = script.ModelLike(request.model_id);
  const Model* model = FindModel(
      like != request.model_id ? like : script.ModelLike(PlainId(like, address.platform)));
  absl::Status unknown = absl::NotFoundError(absl::StrCat("model: ", request.model_id));
  if (model == nullptr) return unknown;
  request.model = *model;
  if (address.platform == Platform::kVertex && model->version > 46 &&
      !IsAnyOf(address.location, {"global", "us", "eu"})) {
    return absl::NotFoundError(
        absl::StrCat(unknown.message(), " is served only in the locations global, us and eu"));
  }
  if (address.platform == Platform::kBedrockInvoke && like == request.model_id &&
      LacksItsVersion(like)) {
    return absl::InvalidArgumentError("The provided model identifier is invalid.");
  }
  if (address.platform == Platform::kBedrockInvoke && model->version < 47 &&
      request.current_version) {
    return absl::InvalidArgumentError("anthropic_version: this model takes bedrock-2023-05-31");
  }
  if (IsBedrock(address.platform) && model->Has(kToolsets) && model->version < 56) {
    request.model.abilities |= kComputer20251124;
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::stand_in::anthropic
