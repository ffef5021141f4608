#include "services/planner/api/watching.h"

#include <thread>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/rpc/client.h"
#include "services/lib/session/names.h"
#include "services/lib/session/summary.h"
#include "services/lib/session/time.h"
#include "services/planner/journal/session_key.h"
#include "steadyhand/internal/v1/relay.grpc.pb.h"

namespace steadyhand::planner {
namespace {

// Returns what is new, which may be nothing.
absl::StatusOr<Newsroom::News> AwaitNews(Newsroom::Subscription& subscription,
                                         const Audience& audience,
                                         absl::Duration timeout = absl::InfiniteDuration()) {
  Newsroom::News news =
      subscription.Await(std::min(timeout, rpc::kCallerCheckInterval), audience.shutdown);
  RETURN_IF_ERROR(audience.Check());
  return news;
}

// One caller's view of a session: its events in order, with live text in its place between them.
class Watch {
 public:
  Watch(const Surroundings& surroundings, const Relays& relays, wire::SessionKey session,
        int64_t after, const std::function<void(const v1::WatchSessionResponse&)>& send)
      : journal_(surroundings.journal),
        relays_(relays),
        session_(std::move(session)),
        send_(send),
        last_sent_(after),
        subscription_(surroundings.newsroom, session_) {}

  absl::Status Run(const Audience& audience) {
    while (!ended_) {
      ASSIGN_OR_RETURN(const Newsroom::News news, AwaitNews(subscription_, audience));
      // Text can outrun the notice of the events before it.
      const bool behind = !news.text.empty() && news.text.back().sequence() > last_sent_ + 1;
      SendText(news);
      if (news.log_changed || behind) RETURN_IF_ERROR(CatchUp(news));
    }
    return absl::OkStatus();
  }

 private:
  // Sends the text of the reply that comes next in the log.
  void SendText(const Newsroom::News& news) {
    for (const v1::LiveText& text : news.text) {
      if (text.sequence() != last_sent_ + 1) continue;
      v1::WatchSessionResponse response;
      *response.mutable_live_text() = text;
      send_(response);
    }
  }

  absl::Status CatchUp(const Newsroom::News& news) {
    while (true) {
      ASSIGN_OR_RETURN(wire::ReadLogResponse page, journal_.ReadLog(session_, last_sent_));
      for (v1::Event& event : *page.mutable_events()) {
        last_sent_ = event.sequence();
        v1::WatchSessionResponse response;
        *response.mutable_event() = std::move(event);
        send_(response);
        SendText(news);
      }
      if (last_sent_ < page.last_sequence()) continue;
      ended_ = page.ended();
      if (!ended_) ListenTo(page.owner());
      return absl::OkStatus();
    }
  }

  void ListenTo(const std::string& owner) {
    if (std::exchange(owner_, owner) == owner) return;
    relay_ = {};
    if (owner.empty() || owner == relays_.own_address) return;
    relay_ = std::jthread([this, owner](const std::stop_token& stop) {
      wire::Relay::Stub stub(rpc::Dial(owner, relays_.credentials));
      do {
        rpc::Stream(stub, &wire::Relay::Stub::WatchLiveText, session_,
                    [this](const v1::LiveText& text) { subscription_.Relay(text); },
                    {.timeout = absl::InfiniteDuration(), .stop = stop})
            .IgnoreError();
      } while (Pause(rpc::kLongestReconnectPause, stop));
    });
  }

  Journal& journal_;
  const Relays& relays_;
  const wire::SessionKey session_;
  const std::function<void(const v1::WatchSessionResponse&)>& send_;
  int64_t last_sent_;
  bool ended_ = false;
  std::string owner_;
  Newsroom::Subscription subscription_;
  std::jthread relay_;
};

}  // namespace

absl::Status Audience::Check() const {
  if (shutdown.stop_requested()) return absl::UnavailableError("this planner is stopping");
  if (gone()) return absl::CancelledError("the caller has gone");
  return check_key();
}

absl::Status WatchSession(const Surroundings& surroundings, const Relays& relays,
                          const Caller& caller, const v1::WatchSessionRequest& request,
                          const Audience& audience,
                          const std::function<void(const v1::WatchSessionResponse&)>& send) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  if (request.after_sequence() < 0 || request.after_sequence() == INT64_MAX) {
    return absl::InvalidArgumentError("after_sequence is out of range");
  }
  return Watch(surroundings, relays, MakeKey(caller.key.tenant(), request.name()),
               request.after_sequence(), send)
      .Run(audience);
}

absl::StatusOr<v1::Session> WaitSession(const Surroundings& surroundings, const Caller& caller,
                                        const v1::WaitSessionRequest& request,
                                        const Audience& audience) {
  RETURN_IF_ERROR(CheckSessionName(request.name()));
  const absl::Duration timeout =
      request.has_timeout() ? FromProto(request.timeout()) : absl::InfiniteDuration();
  if (timeout < absl::ZeroDuration()) return absl::InvalidArgumentError("the timeout is negative");
  const absl::Time deadline = SteadyNow() + timeout;
  const wire::SessionKey key = MakeKey(caller.key.tenant(), request.name());
  Newsroom::Subscription subscription(surroundings.newsroom, key);
  while (true) {
    ASSIGN_OR_RETURN(const Newsroom::News news,
                     AwaitNews(subscription, audience, deadline - SteadyNow()));
    const bool timed_out = SteadyNow() >= deadline;
    if (!news.log_changed && !timed_out) continue;
    ASSIGN_OR_RETURN(v1::Session session, surroundings.journal.ReadSession(key));
    const bool asks = request.has_waits_after() && !session.waits().empty() &&
                      session.waits().rbegin()->id() > request.waits_after();
    if (HasEnded(session) || asks || timed_out) return session;
  }
}

absl::StatusOr<v1::Event> AwaitEvent(const Surroundings& surroundings,
                                     const wire::SessionKey& session, int64_t after,
                                     const Audience& audience,
                                     absl::FunctionRef<bool(const v1::Event&)> wanted) {
  Newsroom::Subscription subscription(surroundings.newsroom, session);
  while (true) {
    ASSIGN_OR_RETURN(const Newsroom::News news, AwaitNews(subscription, audience));
    for (bool more = news.log_changed; more;) {
      ASSIGN_OR_RETURN(wire::ReadLogResponse page, surroundings.journal.ReadLog(session, after));
      for (v1::Event& event : *page.mutable_events()) {
        if (wanted(event)) return std::move(event);
        after = event.sequence();
      }
      more = after < page.last_sequence();
      if (more || !page.ended()) continue;
      return WithReason(
          absl::FailedPreconditionError(session.name() + " ended first. Nothing was done"),
          reasons::kSessionEnded);
    }
  }
}

absl::Status RelayLiveText(Newsroom& newsroom, const wire::SessionKey& session,
                           const Audience& audience,
                           const std::function<void(const v1::LiveText&)>& send) {
  Newsroom::Subscription subscription(newsroom, session);
  while (true) {
    ASSIGN_OR_RETURN(const Newsroom::News news, AwaitNews(subscription, audience));
    for (const v1::LiveText& text : news.text) send(text);
  }
}

}  // namespace steadyhand::planner
