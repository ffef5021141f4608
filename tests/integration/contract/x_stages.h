#pragma once

#include <list>
#include <string>
#include <vector>

#include "tests/integration/contract/suite/stage.h"

namespace steadyhand::testing {

// input-logger on an X server.
class XStage : public virtual Stage {
 public:
  ~XStage() override;

  void Resize(image::Size size) override;
  void Paint(image::Rect area, uint32_t colour) override;
  void MakeBusy() override;
  void Copy(const std::string& text) override;
  std::string Paste() override;

 protected:
  void Start(std::vector<std::string> server);
  std::vector<std::string> OnDisplay(std::vector<std::string> arguments) const;

  TempDir folder_;
  std::string display_;

 private:
  void StartLogger(std::vector<std::string> flags);

  // The server comes first.
  std::list<process::Child> programs_;
};

class XvfbStage : public XStage {
 public:
  XvfbStage();

  std::unique_ptr<executor::Desktop> Connect() override;
  std::unique_ptr<executor::DesktopView> OpenView(executor::Desktop& desktop) override;
  void Interrupt(std::unique_ptr<executor::Desktop>& desktop) override;
  void Resize(image::Size size) override;
};

class TigerStage : public XStage, public VncStage {
 public:
  // The options have the password and the CA that those security types call for.
  explicit TigerStage(const std::string& security = "X509Vnc");

  const Credentials credentials;
};

}  // namespace steadyhand::testing
