#pragma once

#include <functional>

namespace steadyhand::image {

// Runs both at once, and returns when both have. They must share their work so that either can do
// all of it, since `there` is left out where no second core or thread can be had.
void RunOnTwoCores(const std::function<void()>& here, const std::function<void()>& there);

}  // namespace steadyhand::image
