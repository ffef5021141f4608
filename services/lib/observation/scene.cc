#include "services/lib/observation/scene.h"

#include <cstring>
#include <utility>

#include "services/lib/base/status.h"
#include "services/lib/observation/geometry.h"
#include "services/lib/observation/grid.h"
#include "services/lib/observation/grid_picture.h"
#include "services/lib/observation/summary.h"
#include "services/lib/observation/tesseract.h"
#include "services/lib/observation/text_search.h"
#include "services/lib/session/blobs.h"

namespace steadyhand::observation {
namespace {

constexpr int kMaxListedWords = 5000;

size_t RowBytes(image::Size size) {
  return static_cast<size_t>(size.width) * image::BitmapView::kPixelBytes;
}

std::vector<v1::Target*> DesktopTargetsOf(v1::Action& action) {
  if (action.click().has_target()) return {action.mutable_click()->mutable_target()};
  if (action.move().has_target()) return {action.mutable_move()->mutable_target()};
  if (action.scroll().has_target()) return {action.mutable_scroll()->mutable_target()};
  if (!action.has_drag()) return {};
  auto& path = *action.mutable_drag()->mutable_path();
  return {path.pointer_begin(), path.pointer_end()};
}

}  // namespace

bool CanReadWords() { return HasTesseract(); }

Scene::Scene(std::string id, image::BitmapView pixels, std::vector<v1::Window> windows)
    : id_(std::move(id)), size_(pixels.size), windows_(std::move(windows)) {
  bytes_.reserve(RowBytes(size_) * size_.height);
  for (int y = 0; y < size_.height; ++y)
    bytes_.insert(bytes_.end(), pixels.Row(y), pixels.Row(y) + RowBytes(size_));
}

image::BitmapView Scene::pixels() const {
  return {bytes_.data(), size_, static_cast<ptrdiff_t>(RowBytes(size_))};
}

bool Scene::Shows(image::BitmapView other) const {
  if (other.size != size_) return false;
  for (int y = 0; y < size_.height; ++y) {
    if (std::memcmp(pixels().Row(y), other.Row(y), RowBytes(size_)) != 0) return false;
  }
  return true;
}

void Scene::ReuseWordsOf(const Scene& other) {
  if (!phrases_ && other.phrases_ && Shows(other.pixels())) phrases_ = other.phrases_;
}

absl::StatusOr<Observed> Scene::Observe(const v1::Observe& request, image::Size picture_size,
                                        const std::stop_token& stop) {
  Observed observed;
  v1::Observation& observation = observed.observation;
  observation.set_scene(id_);
  observation.mutable_windows()->Add(windows_.begin(), windows_.end());
  // Before the slow part, so that a bad size is refused at once.
  if (request.has_grid()) {
    ASSIGN_OR_RETURN(*observation.mutable_grid(), LayGrid(request.grid(), size_));
  }
  const std::vector<Phrase>* phrases = nullptr;
  if (request.words()) {
    RETURN_IF_ERROR(ReadWords(stop));
    phrases = &phrases_.value();
    for (const Phrase& phrase : *phrases) {
      if (observation.words_size() + std::ssize(phrase) > kMaxListedWords) break;
      observation.mutable_words()->Add(phrase.begin(), phrase.end());
    }
  }
  if (request.has_grid()) {
    v1::Grid& grid = *observation.mutable_grid();
    SortIntoCells(observation.words(), grid);
    if (picture_size.width <= 0 || picture_size.height <= 0) picture_size = size_;
    const wire::Blob& picture = observed.grid_picture.emplace(
        MakeBlob(DrawGrid(pixels(), grid, picture_size), "image/png"));
    *grid.mutable_picture()->mutable_image() = picture.ref();
    *grid.mutable_picture()->mutable_size() = ToSize(picture_size);
    *grid.mutable_picture()->mutable_native_size() = ToSize(size_);
  }
  observation.set_summary(Summarise(observation, size_, phrases));
  return observed;
}

absl::StatusOr<v1::Action> Scene::Resolve(const v1::Action& action, const v1::GridSize& grid,
                                          const std::stop_token& stop) {
  return ResolveTargets(action, [&](const v1::Target& target) -> absl::StatusOr<v1::Point> {
    if (target.scene().empty() || target.scene() == id_) return Locate(target, grid, stop);
    return absl::AbortedError(
        "the target is from another scene than the present one. Observe the screen again.");
  });
}

absl::StatusOr<v1::Point> Scene::Locate(const v1::Target& target, const v1::GridSize& grid,
                                        const std::stop_token& stop) {
  if (target.has_cell()) return FindCell(grid, size_, target.cell());
  RETURN_IF_ERROR(CheckTextTarget(target));
  RETURN_IF_ERROR(ReadWords(stop));
  return FindText(phrases_.value(), target);
}

absl::Status Scene::ReadWords(const std::stop_token& stop) {
  if (phrases_) return absl::OkStatus();
  absl::StatusOr<std::vector<v1::Word>> words = RecogniseWords(pixels(), stop);
  if (!words.ok()) return Annotate(words.status(), "cannot read the words on the screen");
  phrases_ = ArrangeInPhrases(*std::move(words));
  return absl::OkStatus();
}

absl::StatusOr<v1::Action> ResolveTargets(
    v1::Action action, absl::FunctionRef<absl::StatusOr<v1::Point>(const v1::Target&)> locate) {
  for (v1::Target* target : DesktopTargetsOf(action)) {
    if (target->has_ref() || target->has_selector()) {
      return absl::InvalidArgumentError(
          "refs and selectors are for the browser's actions. Give a point, a cell or a text.");
    }
    if (!target->has_cell() && !target->has_text()) continue;
    ASSIGN_OR_RETURN(const v1::Point point, locate(*target));
    target->Clear();
    *target->mutable_point() = point;
  }
  return action;
}

}  // namespace steadyhand::observation
