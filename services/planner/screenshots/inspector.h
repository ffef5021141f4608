#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "services/lib/policy/policy.h"
#include "services/lib/session/wire.h"
#include "steadyhand/v1/action.pb.h"

namespace steadyhand::observation {
class Scene;
}

namespace steadyhand::planner {

// Does on a caller's screenshot what an executor does on its desktop, short of sending input. It
// keeps the last screenshot's pixels and words. Not thread-safe.
class Inspector {
 public:
  using ReadBlob = std::function<absl::StatusOr<std::string>(const v1::BlobRef&)>;

  struct Setting {
    // In its own pixels, and as it is shown to whoever asks.
    v1::Frame native;
    v1::Frame shown;
    // The newest grid, and the scene over which it was laid.
    v1::GridSize grid;
    std::string grid_scene;
    std::vector<v1::Policy> policies;
    policy::Context context;
  };

  struct Inspected {
    v1::ActionResult result;
    std::optional<wire::Blob> picture;
  };

  explicit Inspector(ReadBlob read_blob);
  ~Inspector();

  // Observes, previews or shows the screenshot. Input is only given `resolved`, if the policy
  // allows it. Fails only if the record cannot be read, or on a stop request.
  absl::StatusOr<Inspected> Inspect(const v1::Action& action, const Setting& setting,
                                    const std::stop_token& stop);

  static bool CanReadWords();

 private:
  absl::StatusOr<Inspected> Try(const v1::Action& action, const Setting& setting,
                                const std::stop_token& stop);
  absl::StatusOr<v1::Action> Resolve(const v1::Action& action, const Setting& setting,
                                     const std::stop_token& stop);

  const ReadBlob read_blob_;
  std::string scene_id_;
  std::unique_ptr<observation::Scene> scene_;
};

}  // namespace steadyhand::planner
