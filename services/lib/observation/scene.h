#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "services/lib/image/bitmap.h"
#include "services/lib/session/wire.h"
#include "steadyhand/v1/action.pb.h"

// Describes screens, and finds cells and texts on them. Errors are in words for a model, and leave
// it to the caller to say that no input was sent.
namespace steadyhand::observation {

// Whether tesseract and its language data are there.
bool CanReadWords();

struct Observed {
  v1::Observation observation;
  // The bytes that `observation.grid.picture` names.
  std::optional<wire::Blob> grid_picture;
};

// One state of a screen. Its words are read at most once, on demand, which takes seconds. Not
// thread-safe.
class Scene {
 public:
  // Copies the pixels, of which there is at least one.
  Scene(std::string id, image::BitmapView pixels, std::vector<v1::Window> windows);

  const std::string& id() const { return id_; }
  image::BitmapView pixels() const;
  bool Shows(image::BitmapView other) const;
  // Spares a reading if `other` has had one, and has the same pixels.
  void ReuseWordsOf(const Scene& other);

  // `picture_size` is that of the grid's picture. Empty: the screen's own.
  absl::StatusOr<Observed> Observe(const v1::Observe& request, image::Size picture_size,
                                   const std::stop_token& stop);

  // The action with points for its cells and texts. `grid` is that of the observation meant, and
  // empty if there was none. ABORTED if a target names another scene.
  absl::StatusOr<v1::Action> Resolve(const v1::Action& action, const v1::GridSize& grid,
                                     const std::stop_token& stop);
  // The same for one cell or text, whatever scene it names.
  absl::StatusOr<v1::Point> Locate(const v1::Target& target, const v1::GridSize& grid,
                                   const std::stop_token& stop);

 private:
  absl::Status ReadWords(const std::stop_token& stop);

  std::string id_;
  image::Size size_;
  std::vector<uint8_t> bytes_;
  std::vector<v1::Window> windows_;
  std::optional<std::vector<std::vector<v1::Word>>> phrases_;
};

// A desktop's action with what `locate` gives for each cell and text. Refs and selectors are
// INVALID_ARGUMENT. A browser's action stays as it is.
absl::StatusOr<v1::Action> ResolveTargets(
    v1::Action action, absl::FunctionRef<absl::StatusOr<v1::Point>(const v1::Target&)> locate);

}  // namespace steadyhand::observation
