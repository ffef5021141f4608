#pragma once

#include <filesystem>
#include <string>

#include "services/gateway/embedded.h"
#include "services/gateway/http/exchange.h"

namespace steadyhand::gateway {

// The web console's pages, scripts, styles and icons. Thread-safe.
class ConsoleFiles {
 public:
  // With a `folder`, each file is read from there when it is asked for.
  explicit ConsoleFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Returns false, having sent nothing, if there is no such file.
  bool Send(const std::string& path, Exchange& exchange) const;

 private:
  std::optional<std::string> Read(const std::string& path) const;

  const std::filesystem::path folder_;
  const EmbeddedFiles embedded_ = EmbeddedConsole();
};

}  // namespace steadyhand::gateway
