#include "services/executor/computer/scenes.h"

#include <algorithm>
#include <utility>

namespace steadyhand::executor {
namespace {

constexpr size_t kMaxScenes = 4;

}  // namespace

Scenes::Kept& Scenes::Add(observation::Scene scene) {
  ReuseWords(scene);
  if (Kept* same = Find(scene.id())) {
    kept_.push_front({std::move(scene), same->grid});
    kept_.remove_if([&](const Kept& kept) { return &kept == same; });
  } else {
    kept_.push_front({std::move(scene)});
  }
  if (kept_.size() > kMaxScenes) kept_.pop_back();
  return kept_.front();
}

void Scenes::NoteGrid(Kept& kept, const v1::GridSize& grid) {
  kept.grid = grid;
  with_newest_grid_ = kept.scene.id();
}

Scenes::Kept* Scenes::Find(const std::string& id) {
  const auto found =
      std::ranges::find_if(kept_, [&](const Kept& kept) { return kept.scene.id() == id; });
  return found == kept_.end() ? nullptr : &*found;
}

observation::Scene& Scenes::Glance(image::BitmapView screen) {
  observation::Scene scene("", screen, {});
  ReuseWords(scene);
  return glance_.emplace(std::move(scene));
}

void Scenes::ReuseWords(observation::Scene& scene) const {
  for (const Kept& kept : kept_) scene.ReuseWordsOf(kept.scene);
  if (glance_) scene.ReuseWordsOf(*glance_);
}

}  // namespace steadyhand::executor
