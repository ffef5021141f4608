#include "services/executor/browser/readings.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/executor/browser/page/accessibility.h"
#include "services/lib/base/status.h"
#include "services/lib/base/utf8.h"
#include "services/lib/host_channel/limits.h"

namespace steadyhand::executor::browser {
namespace {

constexpr int kDefaultDepth = 15;
constexpr size_t kMaxQueryBytes = 1000;
constexpr size_t kMaxScriptBytes = size_t{1} << 20;

// `root` is an element's index, or null for the whole document.
absl::Status AppendContent(Document& document, const Json& root, Content content,
                           std::string& text) {
  ASSIGN_OR_RETURN(const Json pieces, document.Run(content == Content::kText ? "text" : "html",
                                                   std::vector<Json>(1, root)));
  for (const Json& piece : pieces) {
    if (piece.is_string()) {
      text += AsText(piece);
    } else {
      ASSIGN_OR_RETURN(const DocumentPtr inner, document.Enter(piece));
      if (inner != nullptr) RETURN_IF_ERROR(AppendContent(*inner, nullptr, content, text));
    }
    if (text.size() > cdp::Connection::kMaxMessageBytes) {
      return absl::ResourceExhaustedError("The page has over 64 MiB of it. Name a root.");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Json> ValueOfScript(absl::StatusOr<Json> answer, const Settings& settings) {
  RETURN_IF_ERROR(answer.status());
  if (!answer->contains("exceptionDetails")) return Member(*answer, "result");
  const Json& thrown = Member(Member(*answer, "exceptionDetails"), "exception");
  const std::string what =
      AsText(Member(thrown, thrown.contains("value") ? "value" : "description"));
  return absl::InvalidArgumentError("The script threw " + settings.Quoted(what, 2000) + ".");
}

}  // namespace

absl::StatusOr<std::string> ReadPage(Page& page, Refs& refs, const v1::ReadPage& read) {
  if (read.depth() < 0) return absl::InvalidArgumentError("`depth` must not be negative.");
  std::optional<Element> root;
  if (read.has_root()) {
    ASSIGN_OR_RETURN(root, Locator(page, refs).Find(read.root()));
  }
  ASSIGN_OR_RETURN(const std::vector<Landmark> landmarks,
                   ReadLandmarks(page, root ? &*root : nullptr));
  const int levels = read.depth() == 0 ? kDefaultDepth : read.depth();
  std::string text;
  int too_deep = 0;
  for (const Landmark& landmark : landmarks) {
    if (read.interactive_only() && !landmark.interactive) continue;
    if (landmark.depth >= levels) {
      ++too_deep;
      continue;
    }
    text.append(read.interactive_only() ? 0 : landmark.depth, ' ');
    absl::StrAppend(&text, landmark.Line(refs), "\n");
  }
  if (too_deep > 0) {
    absl::StrAppend(&text, "[", too_deep, " more are over ", levels,
                    " levels deep. Give a larger depth, or a root.]\n");
  }
  return text;
}

absl::StatusOr<std::string> FindElements(Page& page, Refs& refs, const v1::Find& find) {
  if (absl::StripAsciiWhitespace(find.query()).empty() || find.query().size() > kMaxQueryBytes) {
    return absl::InvalidArgumentError("The query must be a few words, such as \"search button\".");
  }
  ASSIGN_OR_RETURN(const std::vector<Landmark> landmarks, ReadLandmarks(page));
  std::string text;
  for (const Landmark& match : BestMatches(landmarks, find.query())) {
    absl::StrAppend(&text, match.Line(refs), "\n");
  }
  return text.empty() ? "No element has any of these words in its role, name or text.\n" : text;
}

absl::StatusOr<std::string> ReadContent(Page& page, Refs& refs, const v1::ReadContent& read,
                                        Content content) {
  std::string text;
  if (read.has_root()) {
    ASSIGN_OR_RETURN(const Element root, Locator(page, refs).Find(read.root()));
    RETURN_IF_ERROR(AppendContent(*root.document, root.index, content, text));
  } else {
    ASSIGN_OR_RETURN(const DocumentPtr top, Document::OfMainFrame(page));
    RETURN_IF_ERROR(AppendContent(*top, nullptr, content, text));
  }
  return text;
}

absl::StatusOr<std::string> RunScript(Page& page, const v1::RunScript& script) {
  if (script.source().size() > kMaxScriptBytes) {
    return absl::InvalidArgumentError("A script has at most 1 MiB.");
  }
  const std::string& session = page.tab().session;
  page.Touch();
  // As in a console: `await` works at the top, and a name can be declared again. An endless loop is
  // ended before the wait for the answer is.
  ASSIGN_OR_RETURN(
      Json result,
      ValueOfScript(page.Call(session, "Runtime.evaluate",
                              {{"expression", script.source()},
                               {"replMode", true},
                               {"awaitPromise", true},
                               {"objectGroup", kObjectGroup},
                               {"timeout", absl::ToInt64Milliseconds(cdp::kAnswerTimeout / 2)}}),
                    page.settings()));
  if (result.contains("objectId")) {
    ASSIGN_OR_RETURN(
        result, ValueOfScript(page.Call(session, "Runtime.callFunctionOn",
                                        {{"objectId", TextMember(result, "objectId")},
                                         {"functionDeclaration", "function () { return this; }"},
                                         {"awaitPromise", true},
                                         {"returnByValue", true}}),
                              page.settings()));
  }
  return Member(result, result.contains("value") ? "value" : "unserializableValue").dump();
}

std::string ConsoleLog(const Tab& tab) {
  std::string text;
  for (const std::string& line : tab.console) absl::StrAppend(&text, line, "\n");
  return text;
}

std::string NetworkLog(const Tab& tab) {
  std::string text;
  for (const Tab::Request& request : tab.requests) {
    absl::StrAppend(&text, request.line, " ", request.outcome, "\n");
  }
  return text;
}

absl::Status SetOutput(const std::string& text, int64_t offset, const Settings& settings,
                       v1::ActionResult& result) {
  const std::string all = settings.scrubber.Scrub(text);
  if (offset < 0 || static_cast<size_t>(offset) > all.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "The offset ", offset, " is outside the reading, which now has ", all.size(), " bytes."));
  }
  const size_t begin = StartOfCharacter(all, offset);
  const size_t end =
      StartOfCharacter(all, std::min(all.size(), begin + host_channel::kMaxOutputBytes));
  result.set_output(all.substr(begin, end - begin));
  if (end < all.size()) {
    result.set_next_offset(static_cast<int64_t>(end));
    result.set_omitted_output_bytes(static_cast<int64_t>(all.size() - end));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::executor::browser
