#include "tests/apps/input_logger/input_logger.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/time/clock.h>
#include <xkbcommon/xkbcommon-x11.h>
// The header has a member named `explicit`.
#define explicit explicit_member  // NOLINT(clang-diagnostic-keyword-macro)
#include <xcb/xkb.h>
#undef explicit

#include "services/lib/base/text.h"

namespace steadyhand::testing {
namespace {

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;
template <typename T>
Owned<T> Malloced(T* pointer) {
  return {pointer, [](T* owned) { std::free(owned); }};
}

std::string Modifiers(uint16_t state) {
  std::vector<std::string> names;
  if ((state & XCB_MOD_MASK_CONTROL) != 0) names.emplace_back("ctrl");
  if ((state & XCB_MOD_MASK_1) != 0) names.emplace_back("alt");
  if ((state & XCB_MOD_MASK_SHIFT) != 0) names.emplace_back("shift");
  if ((state & XCB_MOD_MASK_4) != 0) names.emplace_back("super");
  return names.empty() ? "-" : absl::StrJoin(names, "+");
}

class Logger {
 public:
  Logger(xcb_connection_t* xcb, const InputLoggerOptions& options, std::ofstream& log)
      : xcb_(xcb),
        options_(options),
        log_(log),
        screen_(*xcb_setup_roots_iterator(xcb_get_setup(xcb)).data) {
    xkb_x11_setup_xkb_extension(xcb_, 1, 0, XKB_X11_SETUP_XKB_EXTENSION_NO_FLAGS, nullptr, nullptr,
                                &xkb_event_, nullptr);
    constexpr uint16_t kEvents =
        XCB_XKB_EVENT_TYPE_NEW_KEYBOARD_NOTIFY | XCB_XKB_EVENT_TYPE_MAP_NOTIFY;
    xcb_xkb_select_events(xcb_, XCB_XKB_ID_USE_CORE_KBD, kEvents, 0, kEvents, 0xFF, 0xFF, nullptr);
  }

  void OpenWindow(xcb_rectangle_t place) {
    const bool full_screen = options_.geometry.empty();
    if (full_screen) place = {0, 0, screen_.width_in_pixels, screen_.height_in_pixels};
    const std::array<uint32_t, 2> attributes = {
        options_.background, XCB_EVENT_MASK_KEY_PRESS | XCB_EVENT_MASK_KEY_RELEASE |
                                 XCB_EVENT_MASK_BUTTON_PRESS | XCB_EVENT_MASK_BUTTON_RELEASE |
                                 XCB_EVENT_MASK_POINTER_MOTION | XCB_EVENT_MASK_EXPOSURE};
    xcb_create_window(xcb_, XCB_COPY_FROM_PARENT, window_, screen_.root, place.x, place.y,
                      place.width, place.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
                      screen_.root_visual, XCB_CW_BACK_PIXEL | XCB_CW_EVENT_MASK,
                      attributes.data());
    xcb_create_gc(xcb_, pen_, window_, 0, nullptr);
    const std::string title = "input-logger";
    xcb_change_property(xcb_, XCB_PROP_MODE_REPLACE, window_, XCB_ATOM_WM_NAME, XCB_ATOM_STRING, 8,
                        title.size(), title.data());
    // The position is the user's own, and is that of the window itself and not of its frame.
    std::vector<uint32_t> hints(18);
    hints.front() = 1U | 1U << 9;
    hints.back() = XCB_GRAVITY_STATIC;
    SetProperty(XCB_ATOM_WM_NORMAL_HINTS, XCB_ATOM_WM_SIZE_HINTS, hints);
    std::vector<uint32_t> protocols = {close_};
    if (options_.answers_pings) protocols.push_back(ping_);
    SetProperty(Atom("WM_PROTOCOLS"), XCB_ATOM_ATOM, protocols);
    if (full_screen)
      SetProperty(Atom("_NET_WM_STATE"), XCB_ATOM_ATOM, {Atom("_NET_WM_STATE_FULLSCREEN")});
    xcb_map_window(xcb_, window_);
  }

  void Run() {
    while (!closed_ && xcb_flush(xcb_) > 0) {
      const auto event = Malloced(xcb_wait_for_event(xcb_));
      if (event != nullptr) Handle(*event);
    }
  }

 private:
  xcb_atom_t Atom(const std::string& name) {
    const auto reply = Malloced(
        xcb_intern_atom_reply(xcb_, xcb_intern_atom(xcb_, 0, name.size(), name.data()), nullptr));
    return reply == nullptr ? xcb_atom_t{} : reply->atom;
  }

  void SetProperty(xcb_atom_t name, xcb_atom_t type, const std::vector<uint32_t>& values) {
    xcb_change_property(xcb_, XCB_PROP_MODE_REPLACE, window_, name, type, 32, values.size(),
                        values.data());
  }

  void Handle(const xcb_generic_event_t& event) {
    // Key, button and motion events share one layout.
    const auto& input = reinterpret_cast<const xcb_key_press_event_t&>(event);
    const auto place = [&] { return absl::StrCat(" ", input.root_x, " ", input.root_y); };
    switch (const int type = event.response_type & 0x7F) {
      case XCB_KEY_PRESS:
      case XCB_KEY_RELEASE:
        return OnKey(input, type == XCB_KEY_PRESS);
      case XCB_BUTTON_PRESS:
        return Record(
            absl::StrCat("button-down ", input.detail, place(), " ", Modifiers(input.state)));
      case XCB_BUTTON_RELEASE:
        return Record(absl::StrCat("button-up ", input.detail, place()));
      case XCB_MOTION_NOTIFY:
        return Record("motion" + place());
      case XCB_EXPOSE:
        return OnExpose();
      case XCB_CLIENT_MESSAGE:
        return OnMessage(reinterpret_cast<const xcb_client_message_event_t&>(event));
      default:
        if (type == xkb_event_) keyboard_.reset();
    }
  }

  void OnKey(const xcb_key_press_event_t& event, bool down) {
    if (keyboard_ == nullptr) {
      const Owned<xkb_context> context(xkb_context_new(XKB_CONTEXT_NO_DEFAULT_INCLUDES),
                                       xkb_context_unref);
      const Owned<xkb_keymap> keymap(
          xkb_x11_keymap_new_from_device(context.get(), xcb_,
                                         xkb_x11_get_core_keyboard_device_id(xcb_),
                                         XKB_KEYMAP_COMPILE_NO_FLAGS),
          xkb_keymap_unref);
      if (keymap == nullptr) return Record("unreadable-keymap");
      keyboard_.reset(xkb_state_new(keymap.get()));
    }
    xkb_state_update_mask(keyboard_.get(), event.state & 0xFF, 0, 0, 0, 0, event.state >> 13 & 3);
    const xkb_keysym_t keysym = xkb_state_key_get_one_sym(keyboard_.get(), event.detail);
    std::array<char, 64> name = {};
    xkb_keysym_get_name(keysym, name.data(), name.size());
    if (!down) last_release_ = {event.detail, event.time};
    if (!down) return Record(absl::StrCat("key-up ", name.data()));
    if (options_.drops_repeats && last_release_ == std::pair(event.detail, event.time)) return;
    std::array<char, 8> text = {};
    const bool is_shortcut =
        (event.state & (XCB_MOD_MASK_CONTROL | XCB_MOD_MASK_1 | XCB_MOD_MASK_4)) != 0;
    if (!is_shortcut) xkb_keysym_to_utf8(keysym, text.data(), text.size());
    if (text[0] == '\r') text[0] = '\n';
    absl::SleepFor(absl::Milliseconds(options_.key_delay_ms));
    Record(absl::StrCat("key-down ", name.data(), " ", Modifiers(event.state), " ",
                        Quote(text.data())));
  }

  void PaintNoise() {
    std::mt19937 random;
    std::vector<uint32_t> row(screen_.width_in_pixels);
    for (int y = 0; y < screen_.height_in_pixels; ++y) {
      for (uint32_t& pixel : row) pixel = random();
      xcb_put_image(xcb_, XCB_IMAGE_FORMAT_Z_PIXMAP, window_, pen_, row.size(), 1, 0,
                    static_cast<int16_t>(y), 0, screen_.root_depth, row.size() * sizeof row[0],
                    reinterpret_cast<const uint8_t*>(row.data()));
    }
  }

  void OnExpose() {
    if (options_.noise) PaintNoise();
    Paint();
    if (ready_) return;
    ready_ = true;
    xcb_set_input_focus(xcb_, XCB_INPUT_FOCUS_POINTER_ROOT, window_, XCB_CURRENT_TIME);
    Malloced(xcb_get_input_focus_reply(xcb_, xcb_get_input_focus(xcb_), nullptr));
    log_ << "ready\n" << std::flush;
  }

  void OnMessage(xcb_client_message_event_t message) {
    closed_ = message.data.data32[0] == close_;
    if (message.data.data32[0] != ping_) return;
    message.window = screen_.root;
    const uint32_t listeners = options_.answers_like_qt ? XCB_EVENT_MASK_STRUCTURE_NOTIFY
                                                        : XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
    xcb_send_event(xcb_, 0, screen_.root, listeners | XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT,
                   reinterpret_cast<const char*>(&message));
    if (options_.content_delay_ms > 0 && !std::exchange(has_content_, true)) PaintContentLate();
  }

  // As a toolkit does, which reads its events before it lays a new window out.
  void PaintContentLate() {
    xcb_flush(xcb_);
    absl::SleepFor(absl::Milliseconds(options_.content_delay_ms));
    xcb_change_window_attributes(xcb_, window_, XCB_CW_BACK_PIXEL, &screen_.white_pixel);
    xcb_clear_area(xcb_, 0, window_, 0, 0, 0, 0);
  }

  void Record(const std::string& line) {
    log_ << line << '\n' << std::flush;
    ++inputs_;
    Paint();
  }

  void Paint() {
    for (int bit = 0; bit < 16; ++bit) {
      const uint32_t colour = (inputs_ >> bit & 1) != 0 ? screen_.white_pixel : screen_.black_pixel;
      const xcb_rectangle_t bar = {0, static_cast<int16_t>(4 * bit), 80, 4};
      xcb_change_gc(xcb_, pen_, XCB_GC_FOREGROUND, &colour);
      xcb_poly_fill_rectangle(xcb_, window_, pen_, 1, &bar);
    }
  }

  xcb_connection_t* xcb_;
  const InputLoggerOptions& options_;
  std::ofstream& log_;
  const xcb_screen_t& screen_;
  const xcb_window_t window_ = xcb_generate_id(xcb_);
  const xcb_gcontext_t pen_ = xcb_generate_id(xcb_);
  const xcb_atom_t ping_ = Atom("_NET_WM_PING");
  const xcb_atom_t close_ = Atom("WM_DELETE_WINDOW");
  uint8_t xkb_event_ = 0;
  Owned<xkb_state> keyboard_ = {nullptr, xkb_state_unref};
  uint32_t inputs_ = 0;
  std::pair<xcb_keycode_t, xcb_timestamp_t> last_release_;
  bool ready_ = false;
  bool has_content_ = false;
  bool closed_ = false;
};

}  // namespace

absl::Status RunInputLogger(const InputLoggerOptions& options) {
  xcb_rectangle_t place = {};
  if (!options.geometry.empty() &&
      std::sscanf(options.geometry.c_str(), "%hux%hu+%hd+%hd", &place.width, &place.height,
                  &place.x, &place.y) != 4) {
    return absl::InvalidArgumentError("the geometry is not WIDTHxHEIGHT+X+Y");
  }
  std::ofstream log(options.log, std::ios::app);
  if (!log) return absl::InvalidArgumentError("cannot write to " + options.log);
  const Owned<xcb_connection_t> xcb(xcb_connect(nullptr, nullptr), xcb_disconnect);
  if (xcb_connection_has_error(xcb.get()) != 0)
    return absl::UnavailableError("cannot open $DISPLAY");
  Logger logger(xcb.get(), options, log);
  logger.OpenWindow(place);
  logger.Run();
  return absl::OkStatus();
}

}  // namespace steadyhand::testing
