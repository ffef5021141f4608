#pragma once

#include <string>

#include "services/executor/browser/page/locator.h"
#include "steadyhand/v1/action.pb.h"

// The actions whose result is text. Each returns all of it.
namespace steadyhand::executor::browser {

absl::StatusOr<std::string> ReadPage(Page& page, Refs& refs, const v1::ReadPage& read);
absl::StatusOr<std::string> FindElements(Page& page, Refs& refs, const v1::Find& find);

enum class Content { kText, kHtml };
absl::StatusOr<std::string> ReadContent(Page& page, Refs& refs, const v1::ReadContent& read,
                                        Content content);

absl::StatusOr<std::string> RunScript(Page& page, const v1::RunScript& script);

std::string ConsoleLog(const Tab& tab);
std::string NetworkLog(const Tab& tab);

// Takes the secrets out of `text`, and then makes what fits from `offset` on the result's output.
absl::Status SetOutput(const std::string& text, int64_t offset, const Settings& settings,
                       v1::ActionResult& result);

}  // namespace steadyhand::executor::browser
