#include "services/executor/vnc/us_keyboard.h"

#include <array>
#include <string_view>
#include <utility>

#include <xkbcommon/xkbcommon-keysyms.h>

namespace steadyhand::executor::vnc {
namespace {

// Keys with consecutive scan codes. An ASCII character is its own keysym.
struct KeyRow {
  uint16_t first;
  std::string_view plain;
  std::string_view shifted;
};

constexpr auto kKeyRows = std::to_array<KeyRow>({
    {0x02, "1234567890-=", "!@#$%^&*()_+"},
    {0x10, "qwertyuiop[]", "QWERTYUIOP{}"},
    {0x1E, "asdfghjkl;'`", "ASDFGHJKL:\"~"},
    {0x2B, "\\zxcvbnm,./", "|ZXCVBNM<>?"},
    {0x39, " ", " "},
});

// clang-format off
constexpr auto kNamedKeys = std::to_array<std::pair<keys::Keysym, uint16_t>>({
    {XKB_KEY_Escape, 0x01}, {XKB_KEY_BackSpace, 0x0E}, {XKB_KEY_Tab, 0x0F}, {XKB_KEY_Return, 0x1C},
    {XKB_KEY_Shift_L, 0x2A}, {XKB_KEY_Shift_R, 0x36}, {XKB_KEY_Control_L, 0x1D},
    {XKB_KEY_Control_R, 0x9D}, {XKB_KEY_Alt_L, 0x38}, {XKB_KEY_Alt_R, 0xB8},
    {XKB_KEY_ISO_Level3_Shift, 0xB8}, {XKB_KEY_Super_L, 0xDB}, {XKB_KEY_Super_R, 0xDC},
    {XKB_KEY_Menu, 0xDD}, {XKB_KEY_Caps_Lock, 0x3A}, {XKB_KEY_Num_Lock, 0x45},
    {XKB_KEY_Scroll_Lock, 0x46}, {XKB_KEY_Print, 0x54}, {XKB_KEY_Pause, 0xC6},
    {XKB_KEY_F1, 0x3B}, {XKB_KEY_F2, 0x3C}, {XKB_KEY_F3, 0x3D}, {XKB_KEY_F4, 0x3E},
    {XKB_KEY_F5, 0x3F}, {XKB_KEY_F6, 0x40}, {XKB_KEY_F7, 0x41}, {XKB_KEY_F8, 0x42},
    {XKB_KEY_F9, 0x43}, {XKB_KEY_F10, 0x44}, {XKB_KEY_F11, 0x57}, {XKB_KEY_F12, 0x58},
    {XKB_KEY_Home, 0xC7}, {XKB_KEY_Up, 0xC8}, {XKB_KEY_Page_Up, 0xC9}, {XKB_KEY_Left, 0xCB},
    {XKB_KEY_Right, 0xCD}, {XKB_KEY_End, 0xCF}, {XKB_KEY_Down, 0xD0}, {XKB_KEY_Page_Down, 0xD1},
    {XKB_KEY_Insert, 0xD2}, {XKB_KEY_Delete, 0xD3},
    {XKB_KEY_KP_Enter, 0x9C}, {XKB_KEY_KP_Divide, 0xB5}, {XKB_KEY_KP_Multiply, 0x37},
    {XKB_KEY_KP_Subtract, 0x4A}, {XKB_KEY_KP_Add, 0x4E}, {XKB_KEY_KP_Decimal, 0x53},
    {XKB_KEY_KP_0, 0x52}, {XKB_KEY_KP_1, 0x4F}, {XKB_KEY_KP_2, 0x50}, {XKB_KEY_KP_3, 0x51},
    {XKB_KEY_KP_4, 0x4B}, {XKB_KEY_KP_5, 0x4C}, {XKB_KEY_KP_6, 0x4D}, {XKB_KEY_KP_7, 0x47},
    {XKB_KEY_KP_8, 0x48}, {XKB_KEY_KP_9, 0x49},
    {XKB_KEY_XF86AudioMute, 0xA0}, {XKB_KEY_XF86AudioLowerVolume, 0xAE},
    {XKB_KEY_XF86AudioRaiseVolume, 0xB0}, {XKB_KEY_XF86Back, 0xEA}, {XKB_KEY_XF86Forward, 0xE9},
});
// clang-format on

}  // namespace

std::optional<PhysicalKey> FindOnUsKeyboard(keys::Keysym keysym) {
  for (const KeyRow& row : kKeyRows) {
    for (size_t i = 0; i < row.plain.size(); ++i) {
      const PhysicalKey key = {static_cast<uint16_t>(row.first + i),
                               static_cast<uint8_t>(row.plain[i]),
                               static_cast<uint8_t>(row.shifted[i])};
      if (keysym == key.plain || keysym == key.shifted) return key;
    }
  }
  for (const auto& [named, scancode] : kNamedKeys) {
    if (keysym == named) return PhysicalKey{scancode, named, named};
  }
  return std::nullopt;
}

}  // namespace steadyhand::executor::vnc
