#include "services/planner/api/masked_watch.h"

namespace steadyhand::planner {

void MaskedWatch::Send(v1::WatchSessionResponse item) {
  if (view_.masks() && item.has_live_text()) {
    const v1::LiveText& live = item.live_text();
    if (live.sequence() != kind_.sequence() || live.reasoning() != kind_.reasoning()) {
      SendText(stream_.Flush());
      kind_ = live;
    }
    SendText(stream_.Add(live.text()));
    return;
  }
  SendText(stream_.Flush());
  view_.Mask(item);
  sink_(item);
}

void MaskedWatch::SendText(std::string text) {
  if (text.empty()) return;
  v1::WatchSessionResponse item;
  *item.mutable_live_text() = kind_;
  item.mutable_live_text()->set_text(std::move(text));
  sink_(item);
}

}  // namespace steadyhand::planner
