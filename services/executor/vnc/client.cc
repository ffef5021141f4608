#include "services/executor/vnc/client.h"

#include <gvnc.h>

#include <array>
#include <atomic>
#include <functional>
#include <thread>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <xkbcommon/xkbcommon-keysyms.h>

#include "services/lib/base/text.h"

namespace steadyhand::executor::vnc {
namespace {

constexpr int kLongestScreenSide = 8192;
constexpr KeyEvent kRousingEvent = {XKB_KEY_Scroll_Lock, 0x46, Stroke::kUp};

// That of `image::BitmapView`.
constexpr VncPixelFormat kPixelFormat = {.bits_per_pixel = 32,
                                         .depth = 24,
                                         .byte_order = G_LITTLE_ENDIAN,
                                         .true_color_flag = 1,
                                         .red_max = 255,
                                         .green_max = 255,
                                         .blue_max = 255,
                                         .red_shift = 16,
                                         .green_shift = 8,
                                         .blue_shift = 0};

// None loses detail. Taking the pointer's shape keeps it out of the picture. `Inspector` must
// know each.
constexpr auto kEncodings = std::to_array<gint32>(
    {VNC_CONNECTION_ENCODING_ZRLE, VNC_CONNECTION_ENCODING_COPY_RECT, VNC_CONNECTION_ENCODING_RAW,
     VNC_CONNECTION_ENCODING_DESKTOP_RESIZE, VNC_CONNECTION_ENCODING_RICH_CURSOR,
     VNC_CONNECTION_ENCODING_POINTER_CHANGE, VNC_CONNECTION_ENCODING_LED_STATE});

// libgvnc works only on GLib's default context, so all connections share one thread.
void OnGlibThread(std::function<void()> task, int priority = G_PRIORITY_DEFAULT) {
  static std::once_flag started;
  std::call_once(started, [] {
    std::thread([] { g_main_loop_run(g_main_loop_new(nullptr, FALSE)); }).detach();
  });
  using Task = std::function<void()>;
  g_idle_add_full(
      priority,
      [](gpointer data) -> gboolean {
        (*static_cast<Task*>(data))();
        return G_SOURCE_REMOVE;
      },
      new Task(std::move(task)), [](gpointer data) { delete static_cast<Task*>(data); });
}

}  // namespace

// Only GLib's thread touches it, `probes_asked` apart.
struct Client::State : std::enable_shared_from_this<State> {
  // Has `Handler` called for a signal of the connection, whose parameters are `Arguments`.
  template <auto Handler, typename... Arguments>
  void Handle(const char* signal) {
    void (*call)(VncConnection*, Arguments...,
                 gpointer) = [](VncConnection*, Arguments... arguments, gpointer state) {
      (static_cast<State*>(state)->*Handler)(arguments...);
    };
    GClosure* closure = g_cclosure_new(G_CALLBACK(call), this, nullptr);
    // libgvnc's own marshaller for "vnc-led-state" does not fit that signal, and calls nobody.
    g_closure_set_marshal(closure, g_cclosure_marshal_generic);
    g_signal_connect_closure(connection, signal, closure, FALSE);
  }

  void Open(int socket, const std::optional<std::string>& password) {
    self = shared_from_this();
    connection = vnc_connection_new();
    Handle<&State::OnInitialized>("vnc-initialized");
    Handle<&State::OnResize, int, int>("vnc-desktop-resize");
    Handle<&State::OnUpdate, int, int, int, int>("vnc-framebuffer-update");
    Handle<&State::OnLights>("vnc-led-state");
    Handle<&State::OnPointerMode, gboolean>("vnc-pointer-mode-changed");
    Handle<&State::OnCutText, const char*>("vnc-server-cut-text");
    Handle<&State::OnRejected, const char*>("vnc-auth-failure");
    Handle<&State::OnError, const char*>("vnc-error");
    Handle<&State::OnDisconnected>("vnc-disconnected");
    // Whoever else is looking at the machine stays connected.
    vnc_connection_set_shared(connection, TRUE);
    vnc_connection_set_auth_type(connection,
                                 password ? VNC_CONNECTION_AUTH_VNC : VNC_CONNECTION_AUTH_NONE);
    if (password) {
      vnc_connection_set_credential(connection, VNC_CONNECTION_CREDENTIAL_PASSWORD,
                                    password->c_str());
    }
    vnc_connection_open_fd(connection, socket);
  }

  void OnInitialized() {
    is_qemu = absl::StartsWith(vnc_connection_get_name(connection), "QEMU");
    mirror->Learn([&](Facts& facts) { facts.is_qemu = is_qemu; });
    vnc_connection_set_pixel_format(connection, &kPixelFormat);
    std::vector<gint32> encodings(kEncodings.begin(), kEncodings.end());
    // Other servers go by the keysym, and TigerVNC drops such an event if it has no scan code.
    if (is_qemu) encodings.push_back(VNC_CONNECTION_ENCODING_EXT_KEY_EVENT);
    vnc_connection_set_encodings(connection, encodings.size(), encodings.data());
    OnResize(vnc_connection_get_width(connection), vnc_connection_get_height(connection));
  }

  void OnResize(int width, int height) {
    ready = std::min(width, height) > 0 && std::max(width, height) <= kLongestScreenSide;
    if (!ready) {
      mirror->End(absl::UnavailableError(absl::StrFormat(
          "its screen is %dx%d, and a side must be 1 to %d", width, height, kLongestScreenSide)));
      return vnc_connection_shutdown(connection);
    }
    canvas.size = {width, height};
    canvas.bytes.assign(size_t{image::BitmapView::kPixelBytes} * width * height, 0);
    VncBaseFramebuffer* buffer = vnc_base_framebuffer_new(canvas.bytes.data(), width, height,
                                                          static_cast<int>(canvas.view().stride),
                                                          &kPixelFormat, &kPixelFormat);
    vnc_connection_set_framebuffer(connection, VNC_FRAMEBUFFER(buffer));
    g_object_unref(buffer);
    mirror->Resize(canvas.size);
    covered = false;
    AskFor({0, 0, width, height});
    Rouse();
  }

  void OnUpdate(int x, int y, int width, int height) {
    if (!ready) return;
    covered = mirror->Paint(canvas.view(), {x, y, width, height});
    if (x + width == canvas.size.width && y + height == canvas.size.height)
      probes_seen = probes_sent;
    if (std::exchange(will_follow_up, true)) return;
    // libgvnc does not say where an update ends, but this runs only once it has nothing to read.
    OnGlibThread([state = shared_from_this()] { state->FollowUp(); }, G_PRIORITY_LOW);
  }

  void FollowUp() {
    will_follow_up = false;
    if (!ready) return;
    if (covered) mirror->Learn([&](Facts& facts) { facts.answered_probe = probes_seen; });
    AskForChanges();
  }

  void OnLights() {
    const int lights = vnc_connection_get_ledstate(connection);
    mirror->Learn([&](Facts& facts) {
      facts.caps_lock = (lights & VNC_LEDSTATE_CAPS_LOCK) != 0;
      facts.num_lock = (lights & VNC_LEDSTATE_NUM_LOCK) != 0;
    });
  }

  void OnPointerMode(gboolean absolute) {
    mirror->Learn([&](Facts& facts) { facts.has_absolute_pointer = absolute != FALSE; });
  }

  void OnCutText(const char* latin1) {
    const std::string_view text = latin1;
    mirror->SetClipboard(text.size() <= kMaxClipboardBytes ? std::optional<std::string>(text)
                                                           : std::nullopt);
  }

  void OnRejected(const char* reason) {
    mirror->End(absl::PermissionDeniedError(absl::StrCat(
        "it refused the login: ", Quote(Abbreviate(reason != nullptr ? reason : "", 500)))));
  }

  // The connection does not end here, because a rejection is first reported as an error.
  void OnError(const char* message) {
    ready = false;
    if (error.empty()) error = Abbreviate(message, 500);
  }

  void OnDisconnected() {
    OnError("it was closed");
    mirror->End(absl::UnavailableError("the connection was lost: " + error));
    g_signal_handlers_disconnect_by_data(connection, this);
    g_object_unref(std::exchange(connection, nullptr));
    self.reset();
  }

  void AskFor(image::Rect area) const {
    vnc_connection_framebuffer_update_request(connection, FALSE, area.x, area.y, area.width,
                                              area.height);
    // libgvnc repeats the last request at times, which must not pass for another probe.
    AskForChanges();
  }

  void AskForChanges() const {
    vnc_connection_framebuffer_update_request(connection, TRUE, 0, 0, canvas.size.width,
                                              canvas.size.height);
  }

  void SendKey(const KeyEvent& event) {
    const bool down = event.stroke == Stroke::kDown;
    if (event.keysym == kRousingEvent.keysym) holds_rousing_key = down;
    vnc_connection_key_event(connection, down, event.keysym, event.scancode);
  }

  // Any input wakes QEMU, which keeps the release of a key that is up from the guest.
  void Rouse() {
    if (is_qemu && !holds_rousing_key) SendKey(kRousingEvent);
  }

  // Runs `send` on GLib's thread, if the connection is then open.
  void Queue(std::function<void(State&)> send) {
    OnGlibThread([state = shared_from_this(), send = std::move(send)] {
      if (state->ready) send(*state);
    });
  }

  std::shared_ptr<Mirror> mirror;
  // Set for as long as libgvnc may call back.
  std::shared_ptr<State> self;
  VncConnection* connection = nullptr;
  // What libgvnc draws on.
  Picture canvas;
  std::string error;
  bool ready = false;
  bool is_qemu = false;
  bool covered = false;
  bool will_follow_up = false;
  bool holds_rousing_key = false;
  std::atomic<uint64_t> probes_asked = 0;
  uint64_t probes_sent = 0;
  uint64_t probes_seen = 0;
};

Client::Client(UniqueFd socket, std::optional<std::string> password, std::shared_ptr<Mirror> mirror)
    : state_(std::make_shared<State>()) {
  state_->mirror = std::move(mirror);
  OnGlibThread([state = state_, fd = socket.Release(), password = std::move(password)] {
    state->Open(fd, password);
  });
}

void Client::SendKeys(std::vector<KeyEvent> events) {
  state_->Queue([events = std::move(events)](State& state) {
    for (const KeyEvent& event : events) state.SendKey(event);
  });
}

void Client::SendPointer(uint8_t buttons, Point point) {
  state_->Queue([=](const State& state) {
    vnc_connection_pointer_event(state.connection, buttons, point.x, point.y);
  });
}

void Client::SendCutText(std::string latin1) {
  state_->Queue([latin1 = std::move(latin1)](const State& state) {
    vnc_connection_client_cut_text(state.connection, latin1.data(), latin1.size());
  });
}

uint64_t Client::Probe() {
  const uint64_t probe = ++state_->probes_asked;
  OnGlibThread([state = state_, probe] {
    state->probes_sent = std::max(state->probes_sent, probe);
    // Before the connection is ready, its first picture is the answer.
    if (!state->ready) return;
    state->AskFor({state->canvas.size.width - 1, state->canvas.size.height - 1, 1, 1});
    state->Rouse();
  });
  return probe;
}

void Client::Rouse() { state_->Queue(&State::Rouse); }

void Client::AskForChanges() { state_->Queue(&State::AskForChanges); }

}  // namespace steadyhand::executor::vnc
