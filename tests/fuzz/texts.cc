// Any text, for the small parsers: UTF-8, JSON, key chords, page tokens and trace headers.

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include "services/executor/vnc/cut_text.h"
#include "services/lib/base/percent.h"
#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"
#include "services/lib/keys/keys.h"
#include "services/lib/policy/chords.h"
#include "services/planner/api/traceparent.h"
#include "services/recorder/store/page_token.h"
#include "services/recorder/store/words.h"
#include "services/stand_in_model/http/url.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

void CheckUnicode(const std::string& bytes) {
  const std::string text = ToValidUtf8(bytes);
  RequireUtf8(text);
  RequireSame(ToValidUtf8(text), text, "valid text stays as it is");
  RequireUtf8(Abbreviate(bytes, bytes.size() / 2));
  if (const auto decoded = DecodeText(bytes); Accepted(decoded)) RequireUtf8(*decoded);
  RequireSame(RequireJson(Quote(bytes)).get<std::string>(), text, "a quoted text is that text");
  RequireSame(stand_in::PercentDecode(PercentEncodeAllBut(bytes)), bytes, "%XX loses nothing");
  if (const auto latin1 = executor::vnc::ToCutText(bytes); Accepted(latin1)) {
    RequireSame(RequireOk(executor::vnc::FromCutText(*latin1)), bytes, "VNC's clipboard is exact");
  }
}

void CheckJsonText(const std::string& text) {
  const std::string mended = MendJson(text);
  RequireUtf8(mended);
  RequireSame(MendJson(mended), mended, "mending twice changes nothing");
  const absl::StatusOr<Json> object = ParseObject(text);
  if (!Accepted(object)) return;
  RequireSame(mended, text, "sound JSON is not mended");
  Require(RequireJson(text) == *object, "the limit on depth drops nothing", text);
}

void CheckChord(const std::string& text) {
  const auto names = keys::SplitChord(text);
  if (!Accepted(names)) return;
  for (const std::string& name : *names) {
    const keys::Keysym key = RequireOk(keys::ParseKey(name));
    Require(RequireOk(keys::ParseKey(keys::KeyName(key))) == key, "a key's name names it", name);
  }
  Require(RequireOk(keys::SplitChord(absl::StrJoin(*names, "+"))) == *names,
          "a chord can be written again", text);
  Accepted(policy::ParseChord(text));
}

void CheckPageToken(const std::string& text) {
  Accepted(recorder::ParsePageToken("listing", text));
  const std::string token = recorder::MakePageToken("listing", {-std::ssize(text), text});
  const recorder::PagePosition position = RequireOk(recorder::ParsePageToken("listing", token));
  Require(position.number == -std::ssize(text) && position.name == text, "a token keeps its place");
  Require(!recorder::ParsePageToken("other", token).ok(), "a token works for one listing");
}

void CheckSearchWords(const std::string& task) {
  constexpr size_t kMost = 8;
  std::set<std::string> words;
  recorder::AddWords(task, kMost, words);
  Require(words.size() <= kMost && !words.contains(""), "words are few and not empty");
  RequireUtf8(recorder::GoalPattern(task));
}

}  // namespace

void FuzzTexts(absl::string_view input) {
  const std::string text(input);
  CheckUnicode(text);
  CheckJsonText(text);
  CheckChord(text);
  CheckPageToken(text);
  CheckSearchWords(ToValidUtf8(text));
  const std::string trace = planner::ValidTraceparent(text);
  Require(trace.empty() || (trace.size() == 55 && absl::StartsWith(text, trace)),
          "a traceparent is the header's first four fields", trace);
}

}  // namespace steadyhand::fuzz
