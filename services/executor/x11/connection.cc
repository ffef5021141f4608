#include "services/executor/x11/connection.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include <absl/strings/str_cat.h>
#include <xcb/damage.h>
#include <xcb/xfixes.h>
#include <xcb/xtest.h>
#include <xkbcommon/xkbcommon-x11.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::executor::x11 {
namespace {

constexpr uint32_t kMaxPropertyValues = 4096;

struct Dialled {
  XcbConnection xcb;
  int screen = 0;
};

Dialled Dial(X11Options options) {
  std::string scheme = "MIT-MAGIC-COOKIE-1";
  xcb_auth_info_t cookie = {static_cast<int>(scheme.size()), scheme.data(),
                            static_cast<int>(options.cookie.size()), options.cookie.data()};
  // Without a cookie, libXau looks for one through a static buffer. An earlier dial may still run.
  static std::mutex authority_mutex;
  std::unique_lock lock(authority_mutex, std::defer_lock);
  if (options.cookie.empty()) lock.lock();
  Dialled dialled;
  dialled.xcb.reset(xcb_connect_to_display_with_auth_info(
      options.display.c_str(), options.cookie.empty() ? nullptr : &cookie, &dialled.screen));
  return dialled;
}

// The handshake cannot be interrupted, so it runs on a thread that can be left behind. That
// thread ends when the frozen server thaws or dies.
absl::StatusOr<Dialled> DialWithDeadline(const X11Options& options) {
  std::packaged_task<Dialled(X11Options)> task(Dial);
  std::future<Dialled> answer = task.get_future();
  std::thread(std::move(task), options).detach();
  const std::string failure = absl::StrCat("cannot connect to display ", Quote(options.display));
  if (answer.wait_for(absl::ToChronoNanoseconds(options.reply_timeout)) !=
      std::future_status::ready) {
    return absl::UnavailableError(absl::StrCat(failure, ": it did not answer within ",
                                               absl::FormatDuration(options.reply_timeout)));
  }
  Dialled dialled = answer.get();
  switch (xcb_connection_has_error(dialled.xcb.get())) {
    case 0:
      return dialled;
    case XCB_CONN_CLOSED_PARSE_ERR:
    case XCB_CONN_CLOSED_INVALID_SCREEN:
      return absl::InvalidArgumentError(absl::StrCat(failure, R"(: expected a name such as ":1")"));
    default:
      return absl::UnavailableError(
          absl::StrCat(failure, ": no server is there, or it refused our cookie"));
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Connection>> Connection::Open(const X11Options& options) {
  // XCB would fall back to $DISPLAY, which may be somebody's own screen.
  if (options.display.empty()) return absl::InvalidArgumentError("no X display was named");
  std::signal(SIGPIPE, SIG_IGN);
  ASSIGN_OR_RETURN(Dialled dialled, DialWithDeadline(options));
  xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(dialled.xcb.get()));
  for (int i = 0; i < dialled.screen; ++i) xcb_screen_next(&screens);
  std::unique_ptr<Connection> connection(
      new Connection(std::move(dialled.xcb), screens.data, options));
  if (!connection->stop_signal_.valid()) return absl::ErrnoToStatus(errno, "eventfd");
  RETURN_IF_ERROR(connection->EnableExtensions());
  return connection;
}

Connection::Connection(XcbConnection xcb, const xcb_screen_t* screen, const X11Options& options)
    : xcb_(std::move(xcb)),
      screen_(screen),
      display_(options.display),
      stop_signal_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      watchdog_(xcb_get_file_descriptor(xcb_.get()), options.reply_timeout) {}

absl::Status Connection::EnableExtensions() {
  const bool has_xkb = Guard([&] {
    return xkb_x11_setup_xkb_extension(
               xcb(), XKB_X11_MIN_MAJOR_XKB_VERSION, XKB_X11_MIN_MINOR_XKB_VERSION,
               XKB_X11_SETUP_XKB_EXTENSION_NO_FLAGS, nullptr, nullptr, nullptr, nullptr) != 0;
  });
  for (const auto& [name, present] : {std::pair{"XKEYBOARD", has_xkb},
                                      {"XTEST", Has(xcb_test_id)},
                                      {"XFIXES", Has(xcb_xfixes_id)},
                                      {"DAMAGE", Has(xcb_damage_id)}}) {
    RETURN_IF_ERROR(status());
    if (!present) {
      return absl::FailedPreconditionError(
          absl::StrCat("display ", display_, " lacks the ", name, " extension"));
    }
  }
  RETURN_IF_ERROR(
      Await(xcb_xfixes_query_version_reply, xcb_xfixes_query_version(xcb(), 2, 0)).status());
  return Await(xcb_damage_query_version_reply, xcb_damage_query_version(xcb(), 1, 1)).status();
}

absl::Status Connection::Check(xcb_void_cookie_t cookie) {
  const Reply<xcb_generic_error_t> error(Guard([&] { return xcb_request_check(xcb(), cookie); }));
  return error == nullptr ? status() : Failure(error);
}

absl::Status Connection::Sync() {
  return Await(xcb_get_input_focus_reply, xcb_get_input_focus(xcb())).status();
}

absl::Status Connection::status() const {
  return xcb_connection_has_error(xcb()) == 0 ? absl::OkStatus() : Failure(nullptr);
}

absl::Status Connection::Failure(const Reply<xcb_generic_error_t>& error) const {
  if (error != nullptr) {
    return absl::AbortedError(absl::StrCat("display ", display_, " rejected request ",
                                           error->major_code, " with X error ", error->error_code));
  }
  return absl::UnavailableError(
      absl::StrCat("display ", display_, " was lost: ",
                   watchdog_.has_fired()
                       ? "it did not answer within " + absl::FormatDuration(watchdog_.timeout())
                       : "its server closed the connection"));
}

absl::StatusOr<bool> Connection::AwaitEvent(
    absl::FunctionRef<bool(const xcb_generic_event_t&)> matches, absl::Duration timeout,
    const std::stop_token& stop) {
  const absl::Time deadline = SteadyNow() + timeout;
  Guard([&] { return xcb_flush(xcb()); });
  eventfd_t earlier_stops = 0;
  eventfd_read(stop_signal_.get(), &earlier_stops);
  const std::stop_callback on_stop(stop, [&] { eventfd_write(stop_signal_.get(), 1); });
  while (true) {
    while (const Reply<xcb_generic_event_t> event{xcb_poll_for_event(xcb())}) {
      if (matches(*event)) return true;
    }
    RETURN_IF_ERROR(status());
    const absl::Duration left = deadline - SteadyNow();
    if (left <= absl::ZeroDuration() || stop.stop_requested()) return false;
    std::array<pollfd, 2> sources = {
        {{xcb_get_file_descriptor(xcb()), POLLIN, 0}, {stop_signal_.get(), POLLIN, 0}}};
    const timespec limit = absl::ToTimespec(std::min(left, absl::Hours(1)));
    ppoll(sources.data(), sources.size(), &limit, nullptr);
  }
}

void Connection::DiscardEvents() const {
  while (const Reply<xcb_generic_event_t> event{xcb_poll_for_queued_event(xcb())}) {
  }
}

bool Connection::Has(xcb_extension_t& extension) {
  const auto* data = Guard([&] { return xcb_get_extension_data(xcb(), &extension); });
  return data != nullptr && data->present != 0;
}

absl::StatusOr<xcb_atom_t> Connection::Atom(absl::string_view name) {
  if (const auto known = atoms_.find(name); known != atoms_.end()) return known->second;
  ASSIGN_OR_RETURN(const auto reply, Await(xcb_intern_atom_reply,
                                           xcb_intern_atom(xcb(), 0, name.size(), name.data())));
  return atoms_[std::string(name)] = reply->atom;
}

absl::StatusOr<std::vector<uint32_t>> Connection::Property(xcb_window_t window, xcb_atom_t name) {
  ASSIGN_OR_RETURN(const auto reply, Await(xcb_get_property_reply,
                                           xcb_get_property(xcb(), 0, window, name, XCB_ATOM_ANY, 0,
                                                            kMaxPropertyValues)));
  if (reply->format != 32) return absl::NotFoundError("the window lacks the property");
  const auto* values = static_cast<const uint32_t*>(xcb_get_property_value(reply.get()));
  return std::vector<uint32_t>(values, values + reply->value_len);
}

bool Connection::Lists(xcb_window_t window, xcb_atom_t name, uint32_t value) {
  const auto values = Property(window, name);
  return values.ok() && std::ranges::count(*values, value) > 0;
}

xcb_window_t Connection::FrameOf(xcb_window_t window) {
  while (window != XCB_NONE) {
    const auto tree = Await(xcb_query_tree_reply, xcb_query_tree(xcb(), window));
    if (!tree.ok()) break;
    if ((*tree)->parent == root()) return window;
    window = (*tree)->parent;
  }
  return XCB_NONE;
}

absl::StatusOr<Reply<xcb_query_pointer_reply_t>> Connection::QueryPointer() {
  return Await(xcb_query_pointer_reply, xcb_query_pointer(xcb(), root()));
}

void Connection::FakeInput(uint8_t type, uint8_t code) {
  // A release and a press with one timestamp are how X reports a held key, and LibreOffice drops
  // such pairs. So the server is asked to let its clock move on between them.
  constexpr uint32_t kRepeatDelayMs = 2;
  const bool repeats = type == XCB_KEY_PRESS && code == just_released_;
  just_released_ = type == XCB_KEY_RELEASE ? code : 0;
  xcb_test_fake_input(xcb(), type, code, repeats ? kRepeatDelayMs : XCB_CURRENT_TIME, XCB_NONE, 0,
                      0, 0);
}

}  // namespace steadyhand::executor::x11
