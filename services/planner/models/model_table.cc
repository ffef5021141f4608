#include "services/planner/models/model_table.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/image/bitmap.h"

namespace steadyhand::planner {

std::string_view BuiltInModels();

namespace {

constexpr int kPatchPixels = 28;
// The clouds take 5 MB of base64 for a picture. One of this size fits even if it does not compress.
constexpr int kMostImageTokensAtACloud = 1600;

// Names the first field that a usable entry lacks.
absl::string_view MissingField(const wire::ModelInfo& model) {
  const auto is_price = [](const wire::Prices& prices) {
    return std::ranges::all_of(
        std::array{prices.input(), prices.output(), prices.cache_write(), prices.cache_read()},
        [](double price) { return price >= 0 && price <= 1e6; });
  };
  if (model.id().empty()) return "id";
  if (model.computer_tool().empty()) return "computer_tool";
  if (model.thinking().empty()) return "thinking";
  if (model.context_tokens() <= 0) return "context_tokens";
  if (model.max_output_tokens() <= 0) return "max_output_tokens";
  if (model.max_images() <= 0) return "max_images";
  if (model.max_image_edge() <= 0) return "max_image_edge";
  if (model.max_image_tokens() <= 0) return "max_image_tokens";
  if (model.max_request_bytes() <= 0) return "max_request_bytes";
  if (model.prices().empty() || !std::ranges::all_of(model.prices(), is_price)) return "prices";
  return "";
}

// Bedrock takes 20 MB and Vertex 30, but requests are known to fail well below that.
void FitToPlatform(wire::ModelInfo& model) {
  const bool invokes = model.api() == wire::API_BEDROCK_INVOKE;
  if (IsOnAws(model.api())) {
    model.set_max_request_bytes(std::min<int64_t>(model.max_request_bytes(), 11'000'000));
    if (!model.bedrock_computer_tool().empty()) {
      model.set_computer_tool(model.bedrock_computer_tool());
    }
  } else if (model.api() == wire::API_VERTEX) {
    model.set_max_request_bytes(std::min<int64_t>(model.max_request_bytes(), 18'000'000));
  } else if (model.api() == wire::API_CHAT_COMPLETIONS) {
    // vLLM refuses a request unless the prompt and the longest reply fit together.
    model.set_max_output_tokens(
        std::clamp(model.context_tokens() / 4, 1, model.max_output_tokens()));
  }
  if (IsOnAws(model.api()) || model.api() == wire::API_VERTEX) {
    model.set_max_image_tokens(std::min(model.max_image_tokens(), kMostImageTokensAtACloud));
  }
  if (invokes || DialectName(model.api()) != "anthropic") model.set_compacts(false);
}

std::string UsualProviderId(const wire::ModelInfo& model) {
  std::string id(absl::StripPrefix(model.id(), model.provider() + "/"));
  if (!absl::StartsWith(id, "claude-")) return id;
  if (model.api() == wire::API_BEDROCK) return "anthropic." + id;
  if (model.api() == wire::API_ANTHROPIC) return id;
  // The older models are known there only with their date, and to InvokeModel with a version.
  if (id == "claude-haiku-4-5") id += "-20251001";
  if (model.api() == wire::API_VERTEX) RE2::Replace(&id, R"(-(\d{8})$)", R"(@\1)");
  if (model.api() != wire::API_BEDROCK_INVOKE) return id;
  if (id == "claude-opus-4-6") id += "-v1";
  RE2::Replace(&id, R"(-\d{8}$)", R"(\0-v1:0)");
  return "global.anthropic." + id;
}

bool IsRegional(const wire::ProviderConfig& provider) {
  return provider.api() == wire::API_BEDROCK ||
         (provider.api() == wire::API_VERTEX && provider.region() != "global");
}

// With InvokeModel, the id says so.
bool HasRegionalProfile(const wire::ModelInfo& model) {
  return model.api() == wire::API_BEDROCK_INVOKE &&
         RE2::PartialMatch(model.provider_id(), R"((^|/)(us|us-gov|eu|apac|jp|au)\.anthropic\.)");
}

// The clouds' regional endpoints cost a tenth more.
void AddRegionalSurcharge(wire::ModelInfo& model) {
  constexpr double kFactor = 1.1;
  for (wire::Prices& prices : *model.mutable_prices()) {
    prices.set_input(prices.input() * kFactor);
    prices.set_output(prices.output() * kFactor);
    prices.set_cache_write(prices.cache_write() * kFactor);
    prices.set_cache_read(prices.cache_read() * kFactor);
  }
}

}  // namespace

absl::StatusOr<ModelTable> ModelTable::Load(const wire::PlannerConfig& config) {
  wire::ModelList list;
  RETURN_IF_ERROR(config::ParseProto(std::string(BuiltInModels()), "models.yaml", list));
  list.mutable_models()->MergeFrom(config.models());
  ModelTable table;
  for (const wire::ProviderConfig& provider : config.providers()) {
    table.providers_[provider.name()] = provider;
  }
  for (const wire::ModelInfo& entry : list.models()) {
    RETURN_IF_ERROR(Annotate(table.Add(entry), "model " + Quote(entry.id())));
  }
  for (const auto& [id, model] : table.models_) {
    if (model.fallback().empty()) continue;
    RETURN_IF_ERROR(
        Annotate(table.Find(model.fallback()).status(), "the fallback of " + Quote(id)));
  }
  return table;
}

absl::Status ModelTable::Add(const wire::ModelInfo& entry) {
  ASSIGN_OR_RETURN(wire::ModelInfo model, entry.like().empty()
                                              ? Entry(entry.id()).value_or(wire::ModelInfo())
                                              : Entry(entry.like()));
  const bool prices_are_settled = !entry.prices().empty() || HasRegionalProfile(model);
  if (!entry.like().empty()) {
    model.clear_provider_id();
    model.clear_fallback();
  }
  // Lists replace their originals, where merging would extend them.
  model.clear_id();
  if (!entry.thinking().empty()) model.clear_thinking();
  if (!entry.prices().empty()) model.clear_prices();
  if (!entry.computer_tool().empty()) model.clear_bedrock_computer_tool();
  model.MergeFrom(entry);
  // A price that is left out must not make tokens free, or no spending cap would hold.
  for (wire::Prices& prices : *model.mutable_prices()) {
    if (prices.cache_write() == 0) prices.set_cache_write(prices.input());
    if (prices.cache_read() == 0) prices.set_cache_read(prices.input());
    if ((prices.input() == 0) != (prices.output() == 0)) {
      return absl::InvalidArgumentError("prices: give both input and output, or 0 for both");
    }
  }
  if (const absl::string_view field = MissingField(model); !field.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        field, " is missing or out of range: give it, or name a similar model in `like`"));
  }
  const auto provider = providers_.find(model.provider());
  if (provider == providers_.end()) {
    return absl::InvalidArgumentError("there is no provider " + Quote(model.provider()));
  }
  model.set_api(provider->second.api());
  if (!prices_are_settled && HasRegionalProfile(model)) AddRegionalSurcharge(model);
  models_[entry.id()] = std::move(model);
  return absl::OkStatus();
}

absl::StatusOr<wire::ModelInfo> ModelTable::Entry(const std::string& id) const {
  if (const auto model = models_.find(id); model != models_.end()) return model->second;
  const std::pair<std::string, std::string> parts = absl::StrSplit(id, absl::MaxSplits('/', 1));
  const auto provider = providers_.find(parts.first);
  const auto original = models_.find(parts.second);
  if (provider == providers_.end() || original == models_.end()) {
    const auto key = [](std::string* out, const auto& entry) { *out += entry.first; };
    return absl::InvalidArgumentError(
        absl::StrCat("the model table has no ", Quote(Abbreviate(id, 80)),
                     ". The planner's configuration can add it. Known models: ",
                     absl::StrJoin(models_, ", ", key),
                     ". PROVIDER/ID names one at any of: ", absl::StrJoin(providers_, ", ", key)));
  }
  wire::ModelInfo model = original->second;
  if (DialectName(model.api()) != DialectName(provider->second.api())) {
    return absl::InvalidArgumentError(
        absl::StrCat("the provider ", parts.first, " has the wrong API for ", parts.second));
  }
  if (model.api() != provider->second.api()) {
    model.clear_provider_id();
    if (model.api() == wire::API_ANTHROPIC && IsRegional(provider->second)) {
      AddRegionalSurcharge(model);
    }
  }
  model.set_id(id);
  model.set_provider(parts.first);
  model.set_api(provider->second.api());
  // It could take a session's data to a provider that the caller has avoided.
  model.clear_fallback();
  return model;
}

absl::StatusOr<wire::ModelInfo> ModelTable::Find(const std::string& id) const {
  ASSIGN_OR_RETURN(wire::ModelInfo model, Entry(id));
  FitToPlatform(model);
  if (model.provider_id().empty()) model.set_provider_id(UsualProviderId(model));
  return model;
}

absl::StatusOr<wire::ModelInfo> ModelTable::Find(const v1::ModelSettings& settings) const {
  ASSIGN_OR_RETURN(wire::ModelInfo model, Find(settings.id()));
  if (!HasFallback(settings)) return model;
  ASSIGN_OR_RETURN(const wire::ModelInfo fallback, Find(settings.fallback_id()));
  model.set_max_image_edge(std::min(model.max_image_edge(), fallback.max_image_edge()));
  model.set_max_image_tokens(std::min(model.max_image_tokens(), fallback.max_image_tokens()));
  return model;
}

bool HasFallback(const v1::ModelSettings& settings) {
  return !settings.fallback_id().empty() && settings.fallback_id() != kNoFallback;
}

int64_t PromptTokens(const v1::Usage& usage) {
  return usage.input_tokens() + usage.cache_read_tokens() + usage.cache_write_tokens();
}

int64_t CostMicros(const wire::ModelInfo& model, const v1::Usage& usage) {
  const wire::Prices* prices = &model.prices(0);
  for (const wire::Prices& tier : model.prices()) {
    if (PromptTokens(usage) > tier.above_prompt_tokens()) prices = &tier;
  }
  // Whole thousandths of a micro keep binary fractions from rounding a sum up by one.
  const auto nanos = [](int64_t tokens, double price) {
    return tokens * std::llround(price * 1000);
  };
  return (nanos(usage.input_tokens(), prices->input()) +
          nanos(usage.output_tokens(), prices->output()) +
          nanos(usage.cache_write_tokens(), prices->cache_write()) +
          nanos(usage.cache_read_tokens(), prices->cache_read()) + 999) /
         1000;
}

int64_t ImageTokens(const v1::Size& size) {
  const auto patches = [](int64_t pixels) { return (pixels + kPatchPixels - 1) / kPatchPixels; };
  return patches(size.width()) * patches(size.height());
}

v1::Size FitWithin(const v1::Size& screen, const v1::Size& bounds) {
  const image::Size fitted = image::Fit(
      {screen.width(), screen.height()},
      {std::min(screen.width(), bounds.width()), std::min(screen.height(), bounds.height())});
  v1::Size size;
  size.set_width(fitted.width);
  size.set_height(fitted.height);
  return size;
}

v1::Size ImageSizeFor(const wire::ModelInfo& model, const v1::Size& screen,
                      const v1::Size& bounds) {
  v1::Size room;
  room.set_width(std::min(bounds.width(), model.max_image_edge()));
  room.set_height(std::min(bounds.height(), model.max_image_edge()));
  v1::Size size;
  do {
    size = FitWithin(screen, room);
    room.set_width(std::max(size.width() - 1, 1));
    room.set_height(std::max(size.height() - 1, 1));
  } while (ImageTokens(size) > model.max_image_tokens());
  return size;
}

}  // namespace steadyhand::planner
