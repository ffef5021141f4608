#pragma once

#include <cstdint>
#include <optional>

#include "services/lib/keys/keys.h"

namespace steadyhand::executor::vnc {

struct PhysicalKey {
  // As QEMU numbers keys: the XT scan code, plus 0x80 in place of the prefix 0xE0.
  uint16_t scancode = 0;
  // What it means without Shift, and with it.
  keys::Keysym plain = 0;
  keys::Keysym shifted = 0;
};

// The key of a US keyboard that has this meaning, with or without Shift.
std::optional<PhysicalKey> FindOnUsKeyboard(keys::Keysym keysym);

}  // namespace steadyhand::executor::vnc
