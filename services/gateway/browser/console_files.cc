#include "services/gateway/browser/console_files.h"

#include <absl/strings/match.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"

namespace steadyhand::gateway {
namespace {

// Empty for a file that is no part of the console.
std::string MediaTypeOf(const std::string& path) {
  if (absl::EndsWith(path, ".html")) return "text/html; charset=utf-8";
  if (absl::EndsWith(path, ".css")) return "text/css; charset=utf-8";
  if (absl::EndsWith(path, ".js")) return "text/javascript; charset=utf-8";
  if (absl::EndsWith(path, ".svg")) return "image/svg+xml";
  return "";
}

}  // namespace

std::optional<std::string> ConsoleFiles::Read(const std::string& path) const {
  if (folder_.empty()) {
    const auto file = embedded_.find(path);
    if (file == embedded_.end()) return std::nullopt;
    return std::string(file->second);
  }
  if (absl::StartsWith(path, "/") || absl::StrContains(path, "..")) return std::nullopt;
  absl::StatusOr<std::string> bytes = ReadFile(folder_ / path);
  if (!bytes.ok()) return std::nullopt;
  return *std::move(bytes);
}

bool ConsoleFiles::Send(const std::string& path, Exchange& exchange) const {
  const std::string media_type = MediaTypeOf(path);
  if (media_type.empty()) return false;
  std::optional<std::string> bytes = Read(path);
  if (!bytes) return false;
  const std::string tag = '"' + Sha256Hex(*bytes).substr(0, 32) + '"';
  exchange.Send({.status = absl::StrContains(exchange.Header("if-none-match"), tag) ? 304 : 200,
                 .content_type = media_type,
                 .cache_control = "no-cache",
                 .headers = {{"ETag", tag}},
                 .body = *std::move(bytes)});
  return true;
}

}  // namespace steadyhand::gateway
