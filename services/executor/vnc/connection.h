#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include <absl/status/statusor.h>

#include "services/executor/vnc/client.h"
#include "services/executor/vnc/mirror.h"
#include "services/executor/vnc/options.h"
#include "services/executor/vnc/tunnel.h"

namespace steadyhand::executor::vnc {

// INVALID_ARGUMENT if the options' file holds no usable password. Nothing if they name none.
absl::StatusOr<std::optional<std::string>> ReadPassword(const VncOptions& options);

// One connection to a server, which never comes back once it has ended. Any thread may look
// through it, and one thread sends input.
class Connection {
 public:
  // Returns once pixels cover the screen.
  static absl::StatusOr<std::shared_ptr<Connection>> Open(const VncOptions& options,
                                                          absl::Duration timeout,
                                                          const std::stop_token& stop);
  Connection(const VncOptions& options, std::shared_ptr<Mirror> mirror,
             std::unique_ptr<Tunnel> tunnel, std::optional<std::string> password);

  Mirror& mirror() const { return *mirror_; }
  absl::Status status() const { return mirror_->facts().status; }
  void Close(absl::string_view why);
  // As the mirror's, while the server is kept looking at its screen.
  absl::StatusOr<std::optional<image::Rect>> AwaitDamage(const void* reader, absl::Duration timeout,
                                                         const std::stop_token& stop);

  // Each waits until earlier events have had their time. After an error nothing was sent.
  absl::Status SendKeys(std::vector<KeyEvent> events);
  absl::Status SendPointer(uint8_t buttons, Point point);
  absl::Status SendCutText(std::string latin1);
  // Waits until the server has read all input and the mirror has its whole present screen.
  absl::Status Sync();

  // How many messages of input were sent, and how many the server is known to have read.
  uint64_t sent() const { return sent_; }
  uint64_t confirmed() const { return confirmed_; }

 private:
  enum class Device : uint8_t { kKeyboard, kPointer };

  void Use(Device device);
  absl::Status TakeTurn(size_t events);
  absl::Status AwaitAnswer(absl::Duration timeout, const std::stop_token& stop);

  const absl::Duration key_interval_;
  const absl::Duration reply_timeout_;
  const std::shared_ptr<Mirror> mirror_;
  const std::unique_ptr<Tunnel> tunnel_;
  Client client_;
  absl::Time next_turn_ = absl::InfinitePast();
  Device last_device_ = Device::kPointer;
  uint64_t sent_ = 0;
  uint64_t confirmed_ = 0;
};

// The connection that a desktop and its views share, since a server may take only one client.
// Thread-safe.
class Link {
 public:
  explicit Link(VncOptions options) : options_(std::move(options)) {}

  // The open connection, or else a new one. Keeps trying for `patience` while the server is away.
  absl::StatusOr<std::shared_ptr<Connection>> Connect(absl::Duration patience,
                                                      const std::stop_token& stop);
  // The last one that was made, open or not.
  std::shared_ptr<Connection> latest() const;
  // For good.
  void Close();

 private:
  absl::StatusOr<std::shared_ptr<Connection>> TryToConnect(absl::Duration timeout,
                                                           const std::stop_token& stop);

  const VncOptions options_;
  // Held while a connection is made.
  std::timed_mutex dialing_;
  mutable std::mutex mutex_;
  std::shared_ptr<Connection> latest_;
  bool closed_ = false;
};

}  // namespace steadyhand::executor::vnc
