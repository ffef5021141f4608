#include "services/executor/vnc/connection.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/base/wait.h"

namespace steadyhand::executor::vnc {
namespace {

// QEMU's own shortest time between two looks at its screen.
constexpr absl::Duration kRousingInterval = absl::Milliseconds(30);
constexpr absl::Duration kRedialPause = absl::Milliseconds(250);
// A guest reads its keyboard and its tablet apart, so a click can overtake a modifier's press, or
// its release the click. This many intervals lie between events of the two.
constexpr int kIntervalsBetweenDevices = 8;
constexpr absl::Duration kLongestDeviceGap = absl::Milliseconds(400);
constexpr size_t kLongestPasswordFile = 1024;
constexpr char kLinkClosed[] = "the executor has hung up";

}  // namespace

absl::StatusOr<std::optional<std::string>> ReadPassword(const VncOptions& options) {
  if (options.password_file.empty()) return std::nullopt;
  absl::StatusOr<std::string> text = ReadOneLineFile(options.password_file, kLongestPasswordFile);
  if (!text.ok()) return absl::InvalidArgumentError(text.status().message());
  return *std::move(text);
}

absl::StatusOr<std::shared_ptr<Connection>> Connection::Open(const VncOptions& options,
                                                             absl::Duration timeout,
                                                             const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + timeout;
  ASSIGN_OR_RETURN(std::optional<std::string> password, ReadPassword(options));
  const auto mirror = std::make_shared<Mirror>();
  const auto end = [mirror](const absl::Status& why) { mirror->End(why); };
  ASSIGN_OR_RETURN(std::unique_ptr<Tunnel> tunnel, Tunnel::Open(options, deadline, stop, end));
  auto connection =
      std::make_shared<Connection>(options, mirror, std::move(tunnel), std::move(password));
  RETURN_IF_ERROR(connection->AwaitAnswer(deadline - SteadyNow(), stop));
  return connection;
}

Connection::Connection(const VncOptions& options, std::shared_ptr<Mirror> mirror,
                       std::unique_ptr<Tunnel> tunnel, std::optional<std::string> password)
    : key_interval_(options.key_interval),
      reply_timeout_(options.reply_timeout),
      mirror_(std::move(mirror)),
      tunnel_(std::move(tunnel)),
      client_(tunnel_->TakeEntrance(), std::move(password), mirror_) {}

void Connection::Close(absl::string_view why) {
  mirror_->End(absl::UnavailableError(why));
  tunnel_->Close();
}

absl::StatusOr<std::optional<image::Rect>> Connection::AwaitDamage(const void* reader,
                                                                   absl::Duration timeout,
                                                                   const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + timeout;
  while (true) {
    if (timeout > absl::ZeroDuration()) client_.Rouse();
    if (tunnel_->TakeEmptyUpdate()) client_.AskForChanges();
    const absl::Duration turn = std::min(deadline - SteadyNow(), kRousingInterval);
    ASSIGN_OR_RETURN(std::optional<image::Rect> damage, mirror_->AwaitDamage(reader, turn, stop));
    if (damage || stop.stop_requested() || SteadyNow() >= deadline) return damage;
  }
}

absl::Status Connection::TakeTurn(size_t events) {
  Pause(std::max(next_turn_ - SteadyNow(), absl::ZeroDuration()), {});
  RETURN_IF_ERROR(status());
  next_turn_ = SteadyNow() + key_interval_ * events;
  if (events > 0) ++sent_;
  return absl::OkStatus();
}

void Connection::Use(Device device) {
  if (std::exchange(last_device_, device) != device)
    next_turn_ += std::min(key_interval_ * kIntervalsBetweenDevices, kLongestDeviceGap);
}

absl::Status Connection::SendKeys(std::vector<KeyEvent> events) {
  Use(Device::kKeyboard);
  RETURN_IF_ERROR(TakeTurn(events.size()));
  client_.SendKeys(std::move(events));
  return absl::OkStatus();
}

absl::Status Connection::SendPointer(uint8_t buttons, Point point) {
  Use(Device::kPointer);
  RETURN_IF_ERROR(TakeTurn(1));
  client_.SendPointer(buttons, point);
  return absl::OkStatus();
}

absl::Status Connection::SendCutText(std::string latin1) {
  RETURN_IF_ERROR(TakeTurn(1));
  mirror_->SetClipboard(latin1);
  client_.SendCutText(std::move(latin1));
  return absl::OkStatus();
}

absl::Status Connection::Sync() {
  RETURN_IF_ERROR(TakeTurn(0));
  RETURN_IF_ERROR(AwaitAnswer(reply_timeout_, {}));
  confirmed_ = sent_;
  return absl::OkStatus();
}

absl::Status Connection::AwaitAnswer(absl::Duration timeout, const std::stop_token& stop) {
  const uint64_t probe = client_.Probe();
  const auto is_answered = [probe](const Facts& facts) { return facts.answered_probe >= probe; };
  ASSIGN_OR_RETURN(const bool answered, mirror_->Await(is_answered, timeout, stop));
  if (answered) return absl::OkStatus();
  if (stop.stop_requested()) return absl::CancelledError("stopped on request");
  Close("the server did not send its screen in time");
  return status();
}

absl::StatusOr<std::shared_ptr<Connection>> Link::Connect(absl::Duration patience,
                                                          const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + patience;
  while (true) {
    absl::StatusOr<std::shared_ptr<Connection>> made = TryToConnect(options_.reply_timeout, stop);
    if (made.ok()) return made;
    const bool may_come_back = absl::IsUnavailable(made.status());
    if (!may_come_back || SteadyNow() + kRedialPause >= deadline || !Pause(kRedialPause, stop))
      return Annotate(made.status(), "the VNC server at " + options_.address);
  }
}

absl::StatusOr<std::shared_ptr<Connection>> Link::TryToConnect(absl::Duration timeout,
                                                               const std::stop_token& stop) {
  std::unique_lock dialing(dialing_, std::defer_lock);
  while (!dialing.try_lock_for(absl::ToChronoNanoseconds(kRedialPause))) {
    if (stop.stop_requested()) return absl::CancelledError("stopped on request");
  }
  {
    const std::lock_guard lock(mutex_);
    if (closed_) return absl::CancelledError(kLinkClosed);
    if (latest_ != nullptr && latest_->status().ok()) return latest_;
  }
  ASSIGN_OR_RETURN(std::shared_ptr<Connection> made, Connection::Open(options_, timeout, stop));
  const std::lock_guard lock(mutex_);
  if (closed_) return absl::CancelledError(kLinkClosed);
  // The server announces only changes of its clipboard.
  if (latest_ != nullptr) made->mirror().SetClipboard(latest_->mirror().clipboard());
  return latest_ = std::move(made);
}

std::shared_ptr<Connection> Link::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void Link::Close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  if (latest_ != nullptr) latest_->Close(kLinkClosed);
}

}  // namespace steadyhand::executor::vnc
