#pragma once

#include <memory>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

struct xcb_connection_t;
struct xcb_screen_t;

namespace steadyhand::desktop_host {

// An X client that finds out when a new desktop can be used. It leaves no window behind.
class Readiness {
 public:
  // Pauses briefly between two looks. An error ends the wait.
  using Pause = absl::FunctionRef<absl::Status()>;

  // Also paints the background.
  static absl::StatusOr<Readiness> Connect(const std::string& display, std::string cookie);

  // Openbox announces itself before it shows windows, so this has it show one.
  absl::Status AwaitWindowManager(Pause pause);
  // Until the panel is painted, and maximized windows leave room for it.
  absl::Status AwaitPanel(Pause pause);

 private:
  struct Disconnect {
    void operator()(xcb_connection_t* connection) const;
  };
  explicit Readiness(xcb_connection_t* connection) : connection_(connection) {}

  std::unique_ptr<xcb_connection_t, Disconnect> connection_;
  xcb_screen_t* screen_ = nullptr;
};

}  // namespace steadyhand::desktop_host
