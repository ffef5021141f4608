#include "services/planner/api/screens.h"

#include <atomic>
#include <thread>

#include "services/lib/base/latest.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/rpc/limits.h"
#include "services/lib/session/names.h"
#include "services/lib/session/summary.h"
#include "services/planner/journal/session_key.h"

namespace steadyhand::planner {
namespace {

// The newest screenshot that the caller of a predict session has sent, and then each new one.
absl::Status WatchCallersScreen(const Surroundings& surroundings, const wire::SessionKey& key,
                                const Audience& audience,
                                const std::function<void(const v1::LiveFrame&)>& send) {
  constexpr int64_t kMostFrameBytes = 3 << 20;
  for (int64_t seen = 0;;) {
    ASSIGN_OR_RETURN(const v1::Session session, surroundings.journal.ReadSession(key));
    std::optional<v1::Event> newest;
    const absl::StatusOr<v1::Event> last =
        AwaitEvent(surroundings, key, seen, audience, [&](const v1::Event& event) {
          if (event.turn_requested().has_screen()) newest = event;
          return newest && event.sequence() >= session.last_sequence();
        });
    if (ReasonOf(last.status()) == reasons::kSessionEnded) return absl::OkStatus();
    if (!last.ok() || !newest) return last.status();
    seen = last->sequence();
    const v1::TurnRequested& turn = newest->turn_requested();
    const bool whole =
        turn.has_native_screen() && turn.native_screen().image().size_bytes() <= kMostFrameBytes;
    wire::ReadBlobRequest read;
    read.set_tenant(key.tenant());
    read.set_sha256((whole ? turn.native_screen() : turn.screen()).image().sha256());
    ASSIGN_OR_RETURN(wire::Blob blob, surroundings.journal.ReadBlob(read));
    v1::LiveFrame frame;
    frame.set_image(std::move(*blob.mutable_data()));
    frame.set_media_type(turn.screen().image().media_type());
    *frame.mutable_native_size() = turn.screen().native_size();
    *frame.mutable_time() = newest->time();
    send(frame);
  }
}

}  // namespace

// One session's frames, from whichever executor holds it.
class Screens::Feed {
 public:
  using Frame = Latest<v1::LiveFrame>::Value;

  Feed(const Surroundings& surroundings, wire::SessionKey session)
      : surroundings_(surroundings),
        session_(std::move(session)),
        follower_([this](const std::stop_token& stop) { Follow(stop); }) {}

  // Null if there is no new one yet. OUT_OF_RANGE once the session has ended.
  absl::StatusOr<Frame> Next(const Frame& seen) {
    last_asked_ = absl::ToUnixMillis(SteadyNow());
    return frames_.Await(seen, rpc::kCallerCheckInterval);
  }

 private:
  // While every watcher is stalled, the executor makes no frames.
  bool wanted() const { return SteadyNow() - absl::FromUnixMillis(last_asked_) < absl::Seconds(1); }

  void Follow(const std::stop_token& stop) {
    Newsroom::Subscription log(surroundings_.newsroom, session_);
    bool unread = false;
    do {
      if (log.Await(absl::ZeroDuration(), stop).log_changed || unread) {
        const absl::StatusOr<v1::Session> session = surroundings_.journal.ReadSession(session_);
        unread = !session.ok();
        if (session.ok() && HasEnded(*session)) break;
      }
      const std::shared_ptr<ExecutorLink> executor = surroundings_.pools.HolderOf(session_);
      if (executor == nullptr || !wanted()) continue;
      std::stop_source pause;
      const std::stop_callback on_stop(stop, [&pause] { pause.request_stop(); });
      executor->WatchScreen(session_, pause.get_token(), [&](v1::LiveFrame& frame) {
        frames_.Publish(std::move(frame));
        if (!wanted()) pause.request_stop();
      });
      frames_.Withdraw();
    } while (Pause(rpc::kRetryPause, stop));
    frames_.Close(absl::OutOfRangeError("the session has ended"));
  }

  const Surroundings& surroundings_;
  const wire::SessionKey session_;
  Latest<v1::LiveFrame> frames_;
  std::atomic<int64_t> last_asked_ = absl::ToUnixMillis(SteadyNow());
  std::jthread follower_;
};

std::shared_ptr<Screens::Feed> Screens::FeedOf(const wire::SessionKey& session) {
  const std::lock_guard lock(mutex_);
  std::erase_if(feeds_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<Feed>& known = feeds_[IdOf(session)];
  std::shared_ptr<Feed> feed = known.lock();
  if (feed == nullptr) known = feed = std::make_shared<Feed>(surroundings_, session);
  return feed;
}

absl::Status Screens::Watch(const Caller& caller, const v1::WatchScreenRequest& request,
                            const Audience& audience,
                            const std::function<void(const v1::LiveFrame&)>& send) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  const wire::SessionKey key = MakeKey(caller.key.tenant(), request.name());
  ASSIGN_OR_RETURN(const v1::Session session, surroundings_.journal.ReadSession(key));
  if (session.spec().mode() == v1::MODE_PREDICT) {
    return WatchCallersScreen(surroundings_, key, audience, send);
  }
  const std::shared_ptr<Feed> feed = FeedOf(key);
  Feed::Frame seen;
  while (true) {
    const absl::StatusOr<Feed::Frame> frame = feed->Next(seen);
    if (!frame.ok()) return absl::OkStatus();
    RETURN_IF_ERROR(audience.Check());
    if (*frame == nullptr) continue;
    seen = *frame;
    send(*seen);
  }
}

}  // namespace steadyhand::planner
