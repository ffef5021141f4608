#include "clients/cli/mcp/progress.h"

#include <absl/strings/str_cat.h>

#include "clients/cli/describe.h"
#include "clients/cli/waits.h"

namespace steadyhand::cli::mcp {

std::string DescribeProgress(const v1::Session& session) {
  const std::string delay = DescribeDelay(session);
  if (!delay.empty()) return delay.substr(0, delay.find('\n'));
  return absl::StrCat(session.name(), " is ", DescribeState(session), ", at step ",
                      session.steps());
}

int64_t NewestWait(const v1::Session& session) {
  return session.waits().empty() ? 0 : session.waits().rbegin()->id();
}

}  // namespace steadyhand::cli::mcp
