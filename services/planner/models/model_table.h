#pragma once

#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "services/planner/models/provider_table.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::planner {

// The models that sessions may name: models.yaml, with the operator's additions.
class ModelTable {
 public:
  // `config` has been through `ResolveProviders`.
  static absl::StatusOr<ModelTable> Load(const wire::PlannerConfig& config);

  // With its provider's name for it and within that platform's limits. PROVIDER/ID is the model ID
  // at that provider. INVALID_ARGUMENT, listing the known ids, for an unknown one.
  absl::StatusOr<wire::ModelInfo> Find(const std::string& id) const;
  // A session's own model, whose pictures are kept within what its fallback takes too.
  absl::StatusOr<wire::ModelInfo> Find(const v1::ModelSettings& settings) const;

 private:
  absl::Status Add(const wire::ModelInfo& entry);
  absl::StatusOr<wire::ModelInfo> Entry(const std::string& id) const;

  std::map<std::string, wire::ModelInfo> models_;
  std::map<std::string, wire::ProviderConfig> providers_;
};

// What `ModelSettings.fallback_id` says for no fallback.
inline constexpr absl::string_view kNoFallback = "none";
bool HasFallback(const v1::ModelSettings& settings);

int64_t PromptTokens(const v1::Usage& usage);

// Rounded up, so that a spending cap is never undercounted.
int64_t CostMicros(const wire::ModelInfo& model, const v1::Usage& usage);

int64_t ImageTokens(const v1::Size& size);

// Its own size, or the largest of its shape that fits `bounds`.
v1::Size FitWithin(const v1::Size& screen, const v1::Size& bounds);

// The size at which to show `screen`: its own, or the largest of its shape that both `bounds` and
// the model allow. The provider then never rescales a picture, which would shift coordinates.
v1::Size ImageSizeFor(const wire::ModelInfo& model, const v1::Size& screen, const v1::Size& bounds);

}  // namespace steadyhand::planner
