#pragma once

#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/config.pb.h"

namespace steadyhand::planner {

// The models that sessions may name: models.yaml, with the operator's additions.
class ModelTable {
 public:
  static absl::StatusOr<ModelTable> Load(
      const google::protobuf::RepeatedPtrField<wire::ModelInfo>& additions);

  // INVALID_ARGUMENT, listing the known ids, for an unknown one.
  absl::StatusOr<wire::ModelInfo> Find(const std::string& id) const;

 private:
  absl::Status Add(const wire::ModelInfo& entry);

  std::map<std::string, wire::ModelInfo> models_;
};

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
