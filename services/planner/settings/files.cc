#include "services/planner/settings/files.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/text.h"
#include "services/lib/session/file_limits.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxFilePathBytes = 1024;

template <typename Files>
void CheckFilePaths(Resolver& resolver, absl::string_view field, const Files& files) {
  resolver.CheckEntries(field, files.size(), kMaxSessionFiles);
  std::set<std::filesystem::path> seen;
  for (const auto& file : files) {
    const std::string& text = file.path();
    const std::string named = absl::StrCat(field, ": the path ", Quote(Abbreviate(text, 200)));
    resolver.CheckBytes(named, text.size(), kMaxFilePathBytes);
    resolver.Require(std::ranges::none_of(text, absl::ascii_iscntrl),
                     named + " has a control character");
    if (!resolver.status().ok()) return;
    const std::filesystem::path path = std::string(absl::StripPrefix(text, "~/"));
    const std::string name = path.filename();
    resolver.Require(text != "~" && !name.empty() && name != "." && name != "..",
                     named + " does not name a file");
    resolver.Require(seen.insert(path.lexically_normal()).second, named + " is given twice");
  }
}

}  // namespace

void CheckFiles(Resolver& resolver, const v1::SessionSpec& spec) {
  CheckFilePaths(resolver, "inputs", spec.inputs());
  CheckFilePaths(resolver, "outputs", spec.outputs());
  int64_t total = 0;
  for (const v1::InputFile& input : spec.inputs()) {
    const v1::BlobRef& content = input.content();
    const std::string named = "inputs: " + Quote(Abbreviate(input.path(), 200));
    resolver.Require(content.sha256().size() == 64,
                     named + " needs as its content what UploadFile returned");
    resolver.Require(content.size_bytes() >= 0 && content.size_bytes() <= kMaxSessionFileBytes,
                     absl::StrCat(named, " must have 0 to ", kMaxSessionFileBytes, " bytes"));
    if (!resolver.status().ok()) return;
    total += content.size_bytes();
  }
  resolver.Require(total <= kMaxSessionFileTotalBytes,
                   absl::StrCat("the inputs have ", total, " bytes in all, and the limit is ",
                                kMaxSessionFileTotalBytes >> 20, " MiB"));
}

}  // namespace steadyhand::planner
