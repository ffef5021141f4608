#include "services/planner/models/model_table.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/image/bitmap.h"

namespace steadyhand::planner {

std::string_view BuiltInModels();

namespace {

constexpr int kPatchPixels = 28;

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

}  // namespace

absl::StatusOr<ModelTable> ModelTable::Load(
    const google::protobuf::RepeatedPtrField<wire::ModelInfo>& additions) {
  wire::ModelList list;
  RETURN_IF_ERROR(config::ParseProto(std::string(BuiltInModels()), "models.yaml", list));
  list.mutable_models()->MergeFrom(additions);
  ModelTable table;
  for (const wire::ModelInfo& entry : list.models()) {
    RETURN_IF_ERROR(Annotate(table.Add(entry), "model " + Quote(entry.id())));
  }
  return table;
}

absl::Status ModelTable::Add(const wire::ModelInfo& entry) {
  wire::ModelInfo model;
  if (!entry.like().empty() || models_.contains(entry.id())) {
    ASSIGN_OR_RETURN(model, Find(entry.like().empty() ? entry.id() : entry.like()));
  }
  // Lists replace their originals, where merging would extend them.
  model.clear_id();
  if (!entry.thinking().empty()) model.clear_thinking();
  if (!entry.prices().empty()) model.clear_prices();
  model.MergeFrom(entry);
  if (const absl::string_view field = MissingField(model); !field.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        field, " is missing or out of range: give it, or name a similar model in `like`"));
  }
  models_[entry.id()] = std::move(model);
  return absl::OkStatus();
}

absl::StatusOr<wire::ModelInfo> ModelTable::Find(const std::string& id) const {
  if (const auto model = models_.find(id); model != models_.end()) return model->second;
  return absl::InvalidArgumentError(absl::StrCat(
      "the model table has no ", Quote(Abbreviate(id, 80)),
      ". The planner's configuration can add it. Known models: ",
      absl::StrJoin(models_, ", ", [](std::string* out, const auto& m) { *out += m.first; })));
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
