#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "services/executor/computer/computer.h"
#include "services/executor/computer/scenes.h"
#include "services/executor/desktop/desktop.h"
#include "services/executor/input/input.h"
#include "services/executor/screen/screen.h"
#include "services/executor/screen/settler.h"
#include "services/executor/staleness/stale_guard.h"
#include "services/lib/likeness/echoes.h"

// The inside of `Computer`, for this folder alone.
namespace steadyhand::executor {

absl::Status CheckImageSize(const v1::Size& size);

struct Computer::Parts {
  explicit Parts(std::unique_ptr<Desktop> owned)
      : desktop(std::move(owned)),
        screen(*desktop),
        input(*desktop),
        guard(*desktop, screen),
        shown_size(desktop->size()) {}

  // An error means that nothing was sent.
  absl::StatusOr<Performed> Perform(const v1::Action& action, const ViewSettings& view,
                                    const std::stop_token& stop);
  absl::StatusOr<Performed> Launch(const v1::Launch& launch,
                                   absl::FunctionRef<v1::ActionResult()> start,
                                   const ViewSettings& view, const std::stop_token& stop);

  absl::StatusOr<Performed> Observe(const v1::Observe& request, const ViewSettings& view,
                                    const std::stop_token& stop);
  absl::StatusOr<Performed> Expect(const v1::Expect& expect, absl::string_view png,
                                   const ViewSettings& view, const std::stop_token& stop);
  absl::StatusOr<v1::Front> ReadFront(const WindowStack& stack) const;
  Resolution Resolve(const std::vector<v1::Action>& actions, const ViewSettings& view,
                     const std::stop_token& stop);
  absl::StatusOr<std::optional<Performed>> RefuseIfStale(const v1::Action& action,
                                                         const Basis& basis,
                                                         const ViewSettings& view,
                                                         const std::stop_token& stop);
  // Marks a refusal as one for a stale screen, and adds a fresh screenshot.
  Performed RefuseAsStale(Performed refusal, const ViewSettings& view, const std::stop_token& stop);

  // Copies the screen, and returns what has lately changed by itself.
  absl::StatusOr<std::vector<Change>> UpdateScreen();
  absl::StatusOr<Performed> Zoom(const v1::Region& region, const ViewSettings& view);
  absl::StatusOr<Performed> ReportPointer() const;
  absl::Status AwaitNewWindow(std::vector<WindowId> known, absl::Duration timeout, Settler& settler,
                              const std::stop_token& stop) const;
  // Adds the settled screen to a result.
  void Finish(Performed& performed, Settler& settler, const ViewSettings& view,
              const std::stop_token& stop);
  void AttachScreenshot(Performed& performed, const ViewSettings& view);
  void Attach(Performed& performed, image::Rect area, image::Size size);
  image::Size ImageSize(const ViewSettings& view) const;

  std::unique_ptr<Desktop> desktop;
  Screen screen;
  Input input;
  StaleGuard guard;
  Scenes scenes;
  likeness::EchoFinder echoes;
  // The size that the caller knows of.
  image::Size shown_size;
};

}  // namespace steadyhand::executor
