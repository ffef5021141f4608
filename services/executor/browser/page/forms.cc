#include "services/executor/browser/page/forms.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "services/executor/browser/page/keyboard.h"
#include "services/executor/browser/page/mouse.h"
#include "services/lib/base/status.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxValueBytes = size_t{512} << 10;
constexpr size_t kMaxOptionsListed = 30;

// With the values of the secrets, each of which must be allowed in the field's document.
absl::StatusOr<std::string> ValueFor(Page& page, const Element& field, const std::string& written) {
  ASSIGN_OR_RETURN(const auto stretches,
                   secrets::SplitAtPlaceholders(written, page.settings().secrets));
  std::string value;
  for (const auto& [secret, plain] : stretches) {
    if (secret != nullptr) {
      RETURN_IF_ERROR(CheckDestination(page, *secret, field.document->origin()));
      ASSIGN_OR_RETURN(const std::string typed, secrets::TypedValue(*secret));
      value += typed;
    }
    absl::StrAppend(&value, plain);
  }
  return value;
}

absl::Status ProblemOf(const Json& plan, const Element& field, const Settings& settings) {
  std::string options;
  size_t listed = 0;
  for (const Json& option : Member(plan, "options")) {
    absl::StrAppend(&options, listed == 0 ? ". It has " : ", ",
                    listed == kMaxOptionsListed ? "and more" : settings.Quoted(AsText(option), 60));
    if (listed++ == kMaxOptionsListed) break;
  }
  return absl::InvalidArgumentError(absl::StrCat("The element ", field.Describe(), " ",
                                                 TextMember(plan, "problem"), options, "."));
}

absl::Status TypeOver(Page& page, const Element& field, const std::string& value) {
  // Moving the focus already runs the handlers of the field before.
  page.Touch();
  ASSIGN_OR_RETURN(const Json selected, field.Run("selectAll"));
  ASSIGN_OR_RETURN(const DocumentPtr focused, Document::Focused(page));
  if (!FlagMember(selected, "done") || focused->identity() != field.document->identity()) {
    return absl::FailedPreconditionError("The element " + field.Describe() +
                                         " does not keep the focus.");
  }
  if (!value.empty()) RETURN_IF_ERROR(page.Send("Input.insertText", {{"text", value}}));
  if (page.tab().dialog) return absl::OkStatus();
  v1::PressKeys press;
  // Many pages filter or check a field only when a key comes up, as one does after a real paste.
  press.add_keys(value.empty() ? "Delete" : "shift");
  return PressKeys(page, press);
}

absl::Status CheckHolds(Page& page, const Element& field, const std::string& value,
                        bool is_secret) {
  absl::StatusOr<Json> held = field.Run("holds", {Json(value)});
  if (held.ok() && !FlagMember(*held, "same")) {
    // A page may show the new state only when it next draws.
    field.document->Run("drawn").IgnoreError();
    held = field.Run("holds", {Json(value)});
  }
  // The page has answered the value with a dialog, or by going elsewhere.
  if (absl::IsFailedPrecondition(held.status()) || absl::IsAborted(held.status())) {
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(held.status());
  if (FlagMember(*held, "same")) return absl::OkStatus();
  if (!is_secret) {
    return absl::FailedPreconditionError(
        absl::StrCat("The page has changed the value: the field now holds ",
                     page.settings().Quoted(TextMember(*held, "has")), "."));
  }
  // An altered secret would not be recognised in later readings.
  RETURN_IF_ERROR(TypeOver(page, field, ""));
  return absl::FailedPreconditionError("The page changed the secret, so the field was emptied.");
}

absl::StatusOr<Tab::FileChooser> OpenChooser(Page& page, Locator& locator,
                                             const v1::Target& target) {
  ASSIGN_OR_RETURN(const Element element, locator.Find(target));
  // File fields are often hidden behind something prettier, so they need not be visible.
  ASSIGN_OR_RETURN(const Json field, element.Run("fileField"));
  if (FlagMember(field, "disabled")) {
    return absl::FailedPreconditionError("The element " + element.Describe() + " is disabled.");
  }
  if (field.contains("index")) {
    ASSIGN_OR_RETURN(const int node, Element{element.document, IntMember(field, "index")}.Node());
    return Tab::FileChooser{element.document->session(), node, FlagMember(field, "many")};
  }
  ASSIGN_OR_RETURN(const Locator::Aim aim, locator.AimAt(target, Locator::Need::kEnabled));
  RETURN_IF_ERROR(Mouse(page, locator).ClickAt(aim));
  std::optional<Tab::FileChooser>& chooser = page.tab().file_chooser;
  RETURN_IF_ERROR(
      page.Await([&] { return chooser.has_value(); }, page.settings().element_timeout).status());
  if (!chooser) return absl::FailedPreconditionError("The click on it opened no file chooser.");
  return *std::exchange(chooser, std::nullopt);
}

}  // namespace

absl::Status Fill(Page& page, Locator& locator, const v1::Fill& fill) {
  if (fill.target().has_point()) return locator.Find(fill.target()).status();
  if (fill.value().size() > kMaxValueBytes) {
    return absl::InvalidArgumentError("A value has at most 512 KiB.");
  }
  ASSIGN_OR_RETURN(const Locator::Aim aim, locator.AimAt(fill.target(), Locator::Need::kEnabled));
  const Element& field = aim.element;
  ASSIGN_OR_RETURN(const std::string value, ValueFor(page, field, fill.value()));
  ASSIGN_OR_RETURN(const Json plan, field.Run("planFill", {Json(value)}));
  const std::string way = TextMember(plan, "way");
  if (way == "type") {
    RETURN_IF_ERROR(TypeOver(page, field, value));
  } else if (way == "tick") {
    ASSIGN_OR_RETURN(const Json held, field.Run("holds", {Json(value)}));
    if (!FlagMember(held, "same")) RETURN_IF_ERROR(Mouse(page, locator).ClickAt(aim));
  } else if (way == "set") {
    page.Touch();
    const absl::Status set = field.Run("setValue", {Json(value)}).status();
    if (!page.tab().dialog) RETURN_IF_ERROR(set);
  } else {
    return ProblemOf(plan, field, page.settings());
  }
  return CheckHolds(page, field, value, /*is_secret=*/value != fill.value());
}

absl::Status Upload(Page& page, Locator& locator, const v1::Target& target,
                    const std::vector<std::string>& files) {
  ASSIGN_OR_RETURN(const Tab::FileChooser chooser, OpenChooser(page, locator, target));
  if (files.size() > 1 && !chooser.takes_many) {
    return absl::InvalidArgumentError("The field takes only one file.");
  }
  page.Touch();
  const absl::Status given = page.Call(chooser.session, "DOM.setFileInputFiles",
                                       {{"files", files}, {"backendNodeId", chooser.node}})
                                 .status();
  return page.tab().dialog ? absl::OkStatus() : given;
}

}  // namespace steadyhand::executor::browser
