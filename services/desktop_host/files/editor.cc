#include "services/desktop_host/files/editor.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/desktop_host/files/edits.h"
#include "services/desktop_host/files/storage.h"
#include "services/desktop_host/files/views.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/session/actions.h"

namespace steadyhand::desktop_host {
namespace {

namespace fs = std::filesystem;

// How many lines are shown on either side of an edit.
constexpr int kContextLines = 3;

absl::StatusOr<fs::path> Resolve(absl::string_view path, const fs::path& home) {
  if (path.empty()) return absl::InvalidArgumentError("the path is empty");
  if (absl::StrContains(path, '\0')) return absl::InvalidArgumentError("the path holds a NUL byte");
  if (path == "~") return home;
  return home / std::string(absl::StripPrefix(path, "~/"));
}

absl::StatusOr<View> Show(const fs::path& path, const v1::ViewFile& action) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    return ViewFolder(path, action.first_line(), action.last_line());
  }
  const absl::string_view name = path.native();
  const size_t mark = name.rfind(kOffsetMark);
  if (size_t offset = 0; mark != absl::string_view::npos && !fs::exists(path, ignored) &&
                         absl::SimpleAtoi(name.substr(mark + kOffsetMark.size()), &offset)) {
    ASSIGN_OR_RETURN(const std::string content, LoadFile(std::string(name.substr(0, mark))));
    if (offset > content.size()) {
      return absl::InvalidArgumentError(absl::StrCat("it has only ", content.size(), " bytes"));
    }
    return ViewBytes(content, offset, content.size());
  }
  ASSIGN_OR_RETURN(const std::string content, LoadFile(path));
  return ViewLines(content, action.first_line(), action.last_line());
}

// Stores an edit, and shows the lines around it.
absl::StatusOr<View> Apply(const fs::path& path, const Edit& edit, absl::string_view added) {
  RETURN_IF_ERROR(StoreFile(path, edit.content));
  const int last = edit.line + CountLines(added) + kContextLines;
  return ViewBytes(edit.content, StartOfLine(edit.content, edit.line - kContextLines),
                   StartOfLine(edit.content, last));
}

absl::StatusOr<View> Create(const fs::path& path, const v1::CreateFile& action) {
  RETURN_IF_ERROR(StoreFile(path, action.content()));
  return View{absl::StrCat("Wrote ", action.content().size(), " bytes to ", path.native(), "\n")};
}

absl::StatusOr<View> ReplaceIn(const fs::path& path, const v1::ReplaceInFile& action) {
  ASSIGN_OR_RETURN(const std::string content, LoadFile(path));
  ASSIGN_OR_RETURN(const Edit edit, Replace(content, action.old_text(), action.new_text()));
  return Apply(path, edit, action.new_text());
}

absl::StatusOr<View> InsertIn(const fs::path& path, const v1::InsertInFile& action) {
  ASSIGN_OR_RETURN(const std::string content, LoadFile(path));
  ASSIGN_OR_RETURN(const Edit edit, Insert(content, action.after_line(), action.text()));
  return Apply(path, edit, action.text());
}

absl::StatusOr<View> Fetch(const fs::path& path, const v1::GetFile& /*action*/) {
  ASSIGN_OR_RETURN(std::string content, LoadFile(path));
  return View{std::move(content)};
}

template <typename FileAction>
v1::ActionResult Perform(absl::StatusOr<View> (*operation)(const fs::path&, const FileAction&),
                         const FileAction& action, const fs::path& home) {
  const absl::StatusOr<fs::path> path = Resolve(action.path(), home);
  const absl::StatusOr<View> view = path.ok() ? operation(*path, action) : path.status();
  if (!view.ok()) {
    const std::string error =
        absl::StrCat(Quote(Abbreviate(action.path(), 500)), ": ", view.status().message());
    if (absl::IsDataLoss(view.status())) return MakeResult(v1::OUTCOME_FAILED, error);
    return MakeResult(v1::OUTCOME_REFUSED, error + ". Nothing was changed.");
  }
  v1::ActionResult result = MakeResult(v1::OUTCOME_DONE, view->text.empty() ? "It is empty." : "");
  result.set_output(view->text);
  result.set_omitted_output_bytes(static_cast<int64_t>(view->omitted_bytes));
  return result;
}

}  // namespace

v1::ActionResult PerformFileAction(const v1::Action& action, const fs::path& home) {
  if (action.has_view_file()) return Perform(Show, action.view_file(), home);
  if (action.has_create_file()) return Perform(Create, action.create_file(), home);
  if (action.has_replace_in_file()) return Perform(ReplaceIn, action.replace_in_file(), home);
  if (action.has_insert_in_file()) return Perform(InsertIn, action.insert_in_file(), home);
  if (action.has_get_file()) return Perform(Fetch, action.get_file(), home);
  return MakeResult(v1::OUTCOME_REFUSED, "the desktop host does not perform this kind of action");
}

}  // namespace steadyhand::desktop_host
