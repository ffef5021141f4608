#pragma once

#include <functional>

#include "services/lib/base/masking.h"
#include "services/lib/secrets/view.h"
#include "steadyhand/v1/planner.pb.h"

namespace steadyhand::planner {

// Passes on the items of one watch as `view` may see them.
class MaskedWatch {
 public:
  using Sink = std::function<void(const v1::WatchSessionResponse&)>;

  MaskedWatch(secrets::View view, Sink sink) : view_(view), sink_(std::move(sink)) {}

  void Send(v1::WatchSessionResponse item);

 private:
  void SendText(std::string text);

  secrets::View view_;
  Sink sink_;
  // Of the text in `stream_`.
  v1::LiveText kind_;
  MaskingStream stream_;
};

}  // namespace steadyhand::planner
