#pragma once

#include <optional>
#include <string>

#include "tests/integration/contract/suite/stage.h"

namespace steadyhand::testing {

class Qemu;

// QEMU's own VNC server, with TLS and a password, and a Linux guest that has just been reverted to
// its snapshot. The machine boots once for the whole program.
class QemuStage : public VncStage {
 public:
  QemuStage();

  void Resize(image::Size size) override;
  void Paint(image::Rect area, uint32_t colour) override;
  void MakeBusy() override;

  // Shell source that reverts the machine.
  std::string RevertCommand() const;
  void Revert() const;

 private:
  void Command(const std::string& line);

  Qemu& qemu_;
};

}  // namespace steadyhand::testing
