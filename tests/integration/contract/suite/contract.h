#pragma once

#include <memory>
#include <ostream>

#include "tests/integration/contract/suite/stage.h"

namespace steadyhand::testing {

struct Backend {
  friend void PrintTo(const Backend& backend, std::ostream* out) { *out << backend.name; }

  const char* name;
  std::unique_ptr<Stage> (*make_stage)();
};

template <typename Kind>
std::unique_ptr<Stage> MakeStage() {
  return std::make_unique<Kind>();
}

// What every `Desktop` promises, judged by what an application on it gets and shows.
class DesktopContract : public ::testing::TestWithParam<Backend> {
 protected:
  // Makes sure that the application has logged all input so far.
  void Flush();
  void TypeAll(std::u32string_view text);
  void Click(executor::Button button);

  const std::unique_ptr<Stage> stage_ = GetParam().make_stage();
  std::unique_ptr<executor::Desktop> desktop_ = stage_->Connect();
};

// As 0xRRGGBB, now.
uint32_t ColourAt(executor::DesktopView& desktop, executor::Point point);

}  // namespace steadyhand::testing
