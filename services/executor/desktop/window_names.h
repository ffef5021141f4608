#pragma once

#include <string>

namespace steadyhand::executor {

// What a window calls itself, in UTF-8. Empty where it does not say.
struct WindowNames {
  std::string title;
  // Names its application, such as "Chromium".
  std::string window_class;
};

}  // namespace steadyhand::executor
