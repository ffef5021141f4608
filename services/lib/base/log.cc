#include "services/lib/base/log.h"

#include <cstdio>
#include <string>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "services/lib/base/masking.h"
#include "services/lib/base/text.h"

namespace steadyhand {
namespace {

constexpr size_t kMaxFieldBytes = 4096;

void Log(absl::string_view level, absl::string_view message, LogFields fields) {
  std::string line = absl::StrCat(
      R"({"time":")", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()),
      R"(","level":")", level, R"(","message":)", Quote(message));
  for (const auto& [name, value] : fields) {
    if (value.empty()) continue;
    absl::StrAppend(&line, ",", Quote(name), ":",
                    Quote(Abbreviate(MaskCredentials(value), kMaxFieldBytes)));
  }
  line += "}\n";
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

void LogInfo(absl::string_view message, LogFields fields) { Log("info", message, fields); }
void LogWarning(absl::string_view message, LogFields fields) { Log("warning", message, fields); }
void LogError(absl::string_view message, LogFields fields) { Log("error", message, fields); }

}  // namespace steadyhand
