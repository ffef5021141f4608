#include "services/executor/browser/page/document.h"

#include <string_view>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"

namespace steadyhand::executor::browser {

// The files of scripts/.
std::string_view AimingScript();
std::string_view ElementsScript();
std::string_view FieldsScript();
std::string_view ReadingScript();
std::string_view SelectingScript();

namespace {

constexpr int kMaxFrames = 100;
// One frame that hangs must not make the whole page unusable.
constexpr absl::Duration kFrameTimeout = absl::Seconds(5);

// Its value is the object that has all the methods. It leaves no name behind in the world, where an
// element's id could take its place.
std::string PageScript() {
  std::string source = "(() => {\n";
  for (const auto part :
       {ElementsScript, ReadingScript, SelectingScript, AimingScript, FieldsScript}) {
    source += part();
  }
  return source +
         "return {...elementsMethods, ...readingMethods, ...selectingMethods, "
         "...aimingMethods, ...fieldsMethods};\n})()";
}

// The `result` of an answer to running a script.
absl::StatusOr<Json> ResultOf(absl::StatusOr<Json> answer, const Settings& settings) {
  RETURN_IF_ERROR(answer.status());
  if (!answer->contains("exceptionDetails")) return Member(*answer, "result");
  const Json& thrown = Member(Member(*answer, "exceptionDetails"), "exception");
  return absl::AbortedError("The page could not be examined: " +
                            settings.Quoted(TextMember(thrown, "description")) + ".");
}

absl::Status AddDocuments(const DocumentPtr& document, std::vector<DocumentPtr>& all) {
  all.push_back(document);
  ASSIGN_OR_RETURN(const Json frames, document->Run("frames"));
  for (const Json& frame : frames) {
    ASSIGN_OR_RETURN(const DocumentPtr inner, document->Enter(frame));
    if (inner != nullptr) RETURN_IF_ERROR(AddDocuments(inner, all));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Json> Element::Run(const char* method, std::vector<Json> more) const {
  more.insert(more.begin(), Json(index));
  return document->Run(method, std::move(more));
}

absl::StatusOr<int> Element::Node() const {
  ASSIGN_OR_RETURN(const Json node, document->NodeOf(index));
  return IntMember(node, "backendNodeId");
}

std::string Element::Describe() const {
  const absl::StatusOr<Json> about = Run("describe");
  if (!about.ok()) return "an element";
  const Settings& settings = document->page().settings();
  const std::string text = TextMember(*about, "text");
  return absl::StrCat(settings.Line(TextMember(*about, "tag"), 80), text.empty() ? "" : " ",
                      text.empty() ? "" : settings.Quoted(text, 80),
                      FlagMember(*about, "visible") ? "" : " (hidden)",
                      document->owner().document == nullptr ? "" : " (in a frame)");
}

absl::StatusOr<DocumentPtr> Document::OfMainFrame(Page& page) {
  auto document = std::make_shared<Document>(page, page.tab().session, page.tab().target);
  document->frames_left_ = std::make_shared<int>(kMaxFrames);
  RETURN_IF_ERROR(document->Install(cdp::kAnswerTimeout));
  return document;
}

absl::StatusOr<std::vector<DocumentPtr>> Document::All(Page& page) {
  ASSIGN_OR_RETURN(const DocumentPtr top, OfMainFrame(page));
  std::vector<DocumentPtr> all;
  RETURN_IF_ERROR(AddDocuments(top, all));
  return all;
}

absl::StatusOr<DocumentPtr> Document::Focused(Page& page) {
  ASSIGN_OR_RETURN(DocumentPtr document, OfMainFrame(page));
  while (true) {
    ASSIGN_OR_RETURN(const Json focus, document->Run("focus"));
    if (!focus.contains("frame")) return document;
    ASSIGN_OR_RETURN(document, document->Enter(focus));
    if (document == nullptr) return absl::AbortedError("The focused frame does not answer.");
  }
}

absl::StatusOr<DocumentPtr> Document::Enter(const Json& frame) {
  if (--*frames_left_ < 0) return nullptr;
  const int index = IntMember(frame, "frame");
  ASSIGN_OR_RETURN(const Json node, NodeOf(index));
  const std::string id = TextMember(node, "frameId");
  const auto& sessions = page_.tab().frame_sessions;
  auto inner =
      std::make_shared<Document>(page_, sessions.contains(id) ? sessions.at(id) : session_, id);
  inner->owner_ = {shared_from_this(), index};
  inner->owner_node_ = IntMember(node, "backendNodeId");
  inner->frames_left_ = frames_left_;
  const absl::Status installed = inner->Install(kFrameTimeout);
  if (absl::IsDeadlineExceeded(installed)) *frames_left_ -= kMaxFrames / 4;
  if (absl::IsAborted(installed) || absl::IsDeadlineExceeded(installed)) return nullptr;
  RETURN_IF_ERROR(installed);
  return inner;
}

absl::Status Document::Install(absl::Duration timeout) {
  ASSIGN_OR_RETURN(const Json world,
                   page_.Call(session_, "Page.createIsolatedWorld",
                              {{"frameId", frame_}, {"worldName", "steadyhand"}}, timeout));
  context_ = IntMember(world, "executionContextId");
  ASSIGN_OR_RETURN(const Json script, ResultOf(page_.Call(session_, "Runtime.evaluate",
                                                          {{"expression", PageScript()},
                                                           {"contextId", context_},
                                                           {"objectGroup", kObjectGroup}}),
                                               page_.settings()));
  script_ = TextMember(script, "objectId");
  ASSIGN_OR_RETURN(const Json about, Run("identity"));
  origin_ = TextMember(about, "origin");
  identity_ = absl::StrCat(frame_, "@", TextMember(about, "birth"));
  return absl::OkStatus();
}

absl::StatusOr<Json> Document::Invoke(const char* method, Json arguments, bool by_value) {
  const std::string call = absl::StrCat("function (...all) { return this.", method, "(...all); }");
  return ResultOf(page_.Call(session_, "Runtime.callFunctionOn",
                             {{"objectId", script_},
                              {"functionDeclaration", call},
                              {"arguments", std::move(arguments)},
                              {"returnByValue", by_value},
                              {"awaitPromise", true}}),
                  page_.settings());
}

absl::StatusOr<Json> Document::Run(const char* method, std::vector<Json> arguments) {
  Json values = Json::array();
  for (Json& argument : arguments) values.emplace_back()["value"] = std::move(argument);
  ASSIGN_OR_RETURN(const Json result, Invoke(method, std::move(values), /*by_value=*/true));
  return Member(result, "value");
}

absl::StatusOr<Element> Document::Adopt(int node) {
  absl::Status gone = absl::NotFoundError("The element is no longer on the page.");
  const absl::StatusOr<Json> resolved = page_.Call(
      session_, "DOM.resolveNode",
      {{"backendNodeId", node}, {"executionContextId", context_}, {"objectGroup", kObjectGroup}});
  if (!resolved.ok()) return absl::IsAborted(resolved.status()) ? gone : resolved.status();
  Json arguments;
  arguments.emplace_back()["objectId"] = TextMember(Member(*resolved, "object"), "objectId");
  ASSIGN_OR_RETURN(const Json result, Invoke("adopt", std::move(arguments), /*by_value=*/true));
  const Json& adopted = Member(result, "value");
  if (!adopted.contains("index")) return gone;
  return Element{shared_from_this(), IntMember(adopted, "index")};
}

absl::StatusOr<Json> Document::NodeOf(int index) {
  Json arguments;
  arguments.emplace_back()["value"] = index;
  ASSIGN_OR_RETURN(const Json object, Invoke("element", std::move(arguments), /*by_value=*/false));
  ASSIGN_OR_RETURN(const Json described,
                   page_.Call(session_, "DOM.describeNode",
                              {{"objectId", TextMember(object, "objectId")}, {"depth", 0}}));
  return Member(described, "node");
}

}  // namespace steadyhand::executor::browser
