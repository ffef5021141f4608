#include "tests/integration/contract/suite/stage.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/files.h"

namespace steadyhand::testing {

std::string RunTool(std::vector<std::string> arguments) {
  const process::Finished finished = Must(process::Run({arguments}, 3 * kStagePatience));
  if (finished.status != 0) throw std::runtime_error(arguments[0] + " failed: " + finished.output);
  return finished.output;
}

std::vector<std::string> Stage::WholeLines() const {
  const std::string log = ReadFile(log_).value_or("").substr(forgotten_bytes_);
  std::vector<std::string> lines = absl::StrSplit(log, '\n');
  lines.pop_back();
  return lines;
}

void Stage::ForgetLog() { forgotten_bytes_ = std::filesystem::file_size(log_); }

std::vector<std::string> Stage::Lines(const std::string& prefix) const {
  std::vector<std::string> lines;
  for (const std::string& line : WholeLines()) {
    if (line.starts_with(prefix)) lines.push_back(line.substr(0, line.find(" \"")));
  }
  return lines;
}

std::vector<std::string> Stage::AwaitLines(const std::string& prefix, size_t count) const {
  Eventually([&] { return Lines(prefix).size() >= count; }, kStagePatience);
  return Lines(prefix);
}

std::string Stage::AwaitText(const std::string& expected) const {
  std::string text;
  Eventually([&] {
    text = "\"";
    for (const std::string& line : WholeLines()) {
      const size_t quote = line.find('"');
      if (quote != std::string::npos) text += line.substr(quote + 1, line.size() - quote - 2);
    }
    text += '"';
    return text.size() >= Quote(expected).size();
  });
  return text;
}

void VncStage::Aim(int server_port) {
  proxy_.emplace(server_port, [this] {
    const Link now = link;
    if (now == Link::kRefusing) ++refusals;
    return now;
  });
  options.address = absl::StrCat("127.0.0.1:", proxy_->port());
}

absl::StatusOr<std::unique_ptr<executor::VncDesktop>> VncStage::TryToConnect() const {
  return executor::ConnectToVnc(options, std::make_shared<std::set<keys::Keysym>>(),
                                absl::ZeroDuration(), {});
}

std::unique_ptr<executor::DesktopView> VncStage::OpenView(executor::Desktop& desktop) {
  return Must(static_cast<executor::VncDesktop&>(desktop).view_opener()());
}

void VncStage::Interrupt(std::unique_ptr<executor::Desktop>& desktop) {
  link = Link::kRefusing;
  ASSERT_TRUE(Eventually([&] { return absl::IsUnavailable(desktop->Refresh()); }));
  link = Link::kUp;
  Must(static_cast<executor::VncDesktop&>(*desktop).Reconnect(kStagePatience, {}));
}

Credentials::Credentials() {
  Must(WriteFile(Path("password"), absl::StrCat(kPassword, "\n")));
  const auto issue = [&](const std::string& name, const std::vector<std::string>& extensions) {
    std::vector<std::string> arguments = absl::StrSplit(
        "openssl req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc",
        ' ');
    arguments.insert(arguments.end(), {"-subj", "/CN=" + name, "-out", Path(name + "-cert.pem"),
                                       "-keyout", Path(name + "-key.pem")});
    if (name != "ca")
      arguments.insert(arguments.end(), {"-CA", Path("ca-cert.pem"), "-CAkey", Path("ca-key.pem")});
    for (const std::string& extension : extensions)
      arguments.insert(arguments.end(), {"-addext", extension});
    RunTool(arguments);
  };
  issue("ca", {"basicConstraints=critical,CA:TRUE"});
  issue("server", {"basicConstraints=CA:FALSE", "subjectAltName=IP:127.0.0.1"});
  issue("client", {"basicConstraints=CA:FALSE"});
}

}  // namespace steadyhand::testing
