#include "services/executor/host_client/host_client.h"

#include <sys/socket.h>

#include <algorithm>
#include <climits>
#include <mutex>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/executor/host_client/host_source.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/lib/host_channel/channel.h"
#include "services/lib/host_channel/limits.h"
#include "services/lib/process/child.h"
#include "services/lib/session/actions.h"
#include "services/lib/session/time.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/host.pb.h"

namespace steadyhand::executor {
namespace {

using host_channel::Channel;

// How long the host may take, beyond the time limit of a command that it runs.
constexpr absl::Duration kAnswerTimeout = absl::Seconds(60);
// How long it may take to answer a cancel, finish a message or hang up.
constexpr absl::Duration kGrace = absl::Seconds(10);
constexpr absl::Duration kStopCheckInterval = absl::Milliseconds(20);
constexpr size_t kMaxMessageBytes = 4096;

absl::Duration TimeLimit(const v1::Action& action) {
  if (!action.has_shell()) return absl::ZeroDuration();
  if (!action.shell().has_timeout()) return host_channel::kDefaultShellTimeout;
  return std::clamp(FromProto(action.shell().timeout()), absl::ZeroDuration(),
                    host_channel::kMaxShellTimeout);
}

size_t OutputLimit(const v1::Action& action) {
  return action.has_get_file() ? host_channel::kMaxFileBytes : host_channel::kMaxOutputBytes;
}

absl::StatusOr<wire::HostReply> Exchange(const Channel& channel, const wire::HostRequest& request,
                                         absl::Duration timeout, const std::stop_token& stop,
                                         UniqueFd* descriptor) {
  absl::Time deadline = SteadyNow() + timeout;
  // A host that could not start has said why and hung up, so its answer is still worth reading.
  if (absl::Status sent = channel.Send(request, SteadyNow() + kGrace);
      absl::IsDeadlineExceeded(sent)) {
    return sent;
  }
  bool cancelled = false;
  while (!process::AwaitReadable(channel.fd(), kStopCheckInterval)) {
    if (SteadyNow() >= deadline) return absl::DeadlineExceededError("it did not answer in time");
    if (!stop.stop_requested() || std::exchange(cancelled, true)) continue;
    deadline = std::min(deadline, SteadyNow() + kGrace);
    wire::HostRequest cancel;
    cancel.mutable_cancel();
    RETURN_IF_ERROR(channel.Send(cancel, deadline));
  }
  wire::HostReply reply;
  const size_t file_bytes = request.action().has_get_file() ? host_channel::kMaxFileBytes : 0;
  RETURN_IF_ERROR(channel.Receive(reply, host_channel::kMaxReplyBytes + file_bytes,
                                  SteadyNow() + kGrace, descriptor));
  return reply;
}

bool IsPlausible(const v1::ActionResult& result, const v1::Action& action) {
  return (result.outcome() == v1::OUTCOME_DONE || result.outcome() == v1::OUTCOME_FAILED ||
          result.outcome() == v1::OUTCOME_REFUSED) &&
         result.output().size() <= OutputLimit(action) && result.omitted_output_bytes() >= 0;
}

// Leaves out whatever else a host might put in, such as a frame or unknown fields.
v1::ActionResult HostFieldsOf(const v1::ActionResult& claimed) {
  v1::ActionResult result =
      MakeResult(claimed.outcome(), Abbreviate(claimed.message(), kMaxMessageBytes));
  result.set_output(claimed.output());
  result.set_omitted_output_bytes(claimed.omitted_output_bytes());
  if (claimed.has_exit_status()) result.set_exit_status(claimed.exit_status());
  return result;
}

}  // namespace

// The connection to the current host. All but `channel` and `Usable` need the turn.
class HostClient::Link {
 public:
  explicit Link(std::unique_ptr<HostSource> source) : source_(std::move(source)) {}
  ~Link() { HangUp(); }

  std::unique_lock<std::mutex> TakeTurn() { return std::unique_lock(turn_); }
  const HostSource& source() const { return *source_; }

  std::shared_ptr<Channel> channel() const {
    const std::lock_guard lock(channel_mutex_);
    return channel_;
  }

  absl::Status Reconnect(const std::stop_token& stop) {
    if (const std::shared_ptr<Channel> old = Replace(nullptr)) {
      // A host closes its end last of all, so no program of its desktop meets the next one.
      shutdown(old->fd(), SHUT_WR);
      old->AwaitClosed(kGrace);
    }
    ASSIGN_OR_RETURN(UniqueFd socket, source_->Connect(stop));
    Replace(std::make_shared<Channel>(std::move(socket)));
    return absl::OkStatus();
  }

  absl::StatusOr<wire::HostReply> Call(const wire::HostRequest& request, absl::Duration timeout,
                                       const std::stop_token& stop,
                                       UniqueFd* descriptor = nullptr) {
    if (!Usable()) return Lose("the connection is closed");
    absl::StatusOr<wire::HostReply> reply =
        Exchange(*channel(), request, timeout, stop, descriptor);
    if (!reply.ok()) return Lose(reply.status().message());
    return reply;
  }

  // Gives the host up, which makes it end its desktop.
  absl::Status Lose(absl::string_view cause) {
    HangUp();
    return absl::UnavailableError(absl::StrCat("the desktop host is gone: ", cause));
  }

  bool Usable() const {
    const std::lock_guard lock(channel_mutex_);
    return channel_ != nullptr && !lost_;
  }

 private:
  void HangUp() {
    const std::lock_guard lock(channel_mutex_);
    lost_ = true;
    if (channel_ != nullptr) shutdown(channel_->fd(), SHUT_WR);
  }

  std::shared_ptr<Channel> Replace(std::shared_ptr<Channel> channel) {
    const std::lock_guard lock(channel_mutex_);
    lost_ = false;
    return std::exchange(channel_, std::move(channel));
  }

  std::unique_ptr<HostSource> source_;
  std::mutex turn_;
  mutable std::mutex channel_mutex_;
  std::shared_ptr<Channel> channel_;
  bool lost_ = false;
};

HostClient::HostClient(std::unique_ptr<HostSource> source)
    : link_(std::make_unique<Link>(std::move(source))) {}

HostClient::~HostClient() = default;

absl::StatusOr<std::unique_ptr<HostClient>> HostClient::Spawn(HostOptions options) {
  std::unique_ptr<HostClient> client(new HostClient(SpawnHosts(std::move(options))));
  RETURN_IF_ERROR(client->link_->Reconnect({}));
  return client;
}

absl::StatusOr<std::unique_ptr<HostClient>> HostClient::Listen(
    const std::filesystem::path& socket) {
  ASSIGN_OR_RETURN(std::unique_ptr<HostSource> source, ListenForHosts(socket));
  return std::unique_ptr<HostClient>(new HostClient(std::move(source)));
}

bool HostClient::Handles(const v1::Action& action) {
  return action.has_launch() || action.has_shell() || action.has_view_file() ||
         action.has_create_file() || action.has_replace_in_file() || action.has_insert_in_file() ||
         action.has_get_file();
}

absl::StatusOr<HostClient::Display> HostClient::Reset(const std::stop_token& stop) {
  const auto turn = link_->TakeTurn();
  if (!Alive()) RETURN_IF_ERROR(link_->Reconnect(stop));
  wire::HostRequest request;
  request.mutable_reset();
  ASSIGN_OR_RETURN(const wire::HostReply reply,
                   link_->Call(request, host_channel::kResetCommandTimeout + kAnswerTimeout, stop));
  if (reply.has_reset_error()) {
    if (stop.stop_requested()) return absl::CancelledError("the reset was stopped");
    return absl::UnavailableError("cannot make a clean desktop: " +
                                  Abbreviate(reply.reset_error(), kMaxMessageBytes));
  }
  const wire::HostDisplay& display = reply.display();
  if (!link_->source().Allows(display.name()) ||
      (!display.cookie().empty() && display.cookie().size() != host_channel::kCookieBytes)) {
    return link_->Lose("it named an invalid display");
  }
  return Display{display.name(), display.cookie(), display.has_browser()};
}

absl::StatusOr<v1::ActionResult> HostClient::Perform(const v1::Action& action,
                                                     const std::stop_token& stop) {
  const auto turn = link_->TakeTurn();
  if (stop.stop_requested()) return MakeResult(v1::OUTCOME_SKIPPED, "stopped before it began");
  wire::HostRequest request;
  *request.mutable_action() = action;
  if (request.ByteSizeLong() > host_channel::kMaxRequestBytes) {
    return MakeResult(v1::OUTCOME_REFUSED,
                      absl::StrCat("the action is larger than the limit of ",
                                   host_channel::kMaxRequestBytes, " bytes. Nothing was done."));
  }
  ASSIGN_OR_RETURN(const wire::HostReply reply,
                   link_->Call(request, TimeLimit(action) + kAnswerTimeout, stop));
  if (!IsPlausible(reply.result(), action)) return link_->Lose("it sent an invalid result");
  return HostFieldsOf(reply.result());
}

absl::StatusOr<HostClient::Browser> HostClient::StartBrowser(const std::stop_token& stop) {
  const auto turn = link_->TakeTurn();
  wire::HostRequest request;
  request.mutable_start_browser();
  UniqueFd socket;
  ASSIGN_OR_RETURN(const wire::HostReply reply,
                   link_->Call(request, kAnswerTimeout, stop, &socket));
  if (reply.has_error()) return absl::UnavailableError(Abbreviate(reply.error(), kMaxMessageBytes));
  if (!socket.valid() || !reply.has_downloads()) return link_->Lose("it sent an invalid browser");
  return Browser{std::move(socket), reply.downloads()};
}

absl::StatusOr<std::string> HostClient::FindFile(const std::string& path,
                                                 const std::stop_token& stop) {
  if (path.size() > PATH_MAX) return absl::NotFoundError("a path is too long to name a file");
  const auto turn = link_->TakeTurn();
  wire::HostRequest request;
  request.set_find_file(path);
  ASSIGN_OR_RETURN(const wire::HostReply reply, link_->Call(request, kAnswerTimeout, stop));
  if (reply.has_file()) return reply.file();
  return absl::NotFoundError(Abbreviate(reply.error(), kMaxMessageBytes));
}

bool HostClient::Alive() const {
  const std::shared_ptr<Channel> channel = link_->channel();
  return channel != nullptr && link_->Usable() && !channel->AwaitClosed(absl::ZeroDuration());
}

}  // namespace steadyhand::executor
