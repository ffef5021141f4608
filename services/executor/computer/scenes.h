#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "services/lib/observation/scene.h"

namespace steadyhand::executor {

// A desktop's newest observed scenes, in which cells and texts may still be named.
class Scenes {
 public:
  struct Kept {
    observation::Scene scene;
    // The last one that was laid over it, if any.
    v1::GridSize grid;
  };

  // Takes the place of a scene with the same id, and forgets the oldest.
  Kept& Add(observation::Scene scene);
  void NoteGrid(Kept& kept, const v1::GridSize& grid);
  // Null if it is unknown or forgotten.
  Kept* Find(const std::string& id);
  // Empty if no grid was ever laid.
  const std::string& with_newest_grid() const { return with_newest_grid_; }

  // A scene that nobody has observed, and that is only kept for its words until the next one.
  observation::Scene& Glance(image::BitmapView screen);

 private:
  void ReuseWords(observation::Scene& scene) const;

  // Newest first.
  std::list<Kept> kept_;
  std::string with_newest_grid_;
  std::optional<observation::Scene> glance_;
};

}  // namespace steadyhand::executor
