#include "services/stand_in_model/script/player.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::stand_in {
namespace {

using Replacements = std::map<std::string, std::string>;

template <typename... Parts>
absl::Status OffScript(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string Excerpt(absl::string_view text) { return Quote(Abbreviate(text, 1000)); }

absl::StatusOr<Replacements> Capture(const Conversation& conversation, const std::string& task) {
  Replacements words;
  if (conversation.capture == nullptr) return words;
  const RE2& pattern = *conversation.capture;
  const int count = pattern.NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> groups(count);
  if (!pattern.Match(task, 0, task.size(), RE2::UNANCHORED, groups.data(), count)) {
    return OffScript("capture ", Quote(pattern.pattern()), " does not match ", Excerpt(task));
  }
  for (int i = 1; i < count; ++i) words[absl::StrCat("{", i, "}")] = std::string(groups[i]);
  return words;
}

absl::Status CheckExpectations(const Turn& turn, const Replacements& words,
                               const std::string& said) {
  for (const bool wanted : {true, false}) {
    for (const std::string& pattern : wanted ? turn.must_contain : turn.must_not_contain) {
      const std::string text = absl::StrReplaceAll(pattern, words);
      if (absl::StrContains(said, text) == wanted) continue;
      return OffScript("expected the last user message ", wanted ? "to" : "not to", " contain ",
                       Quote(text), ", but it is ", Excerpt(said));
    }
  }
  return absl::OkStatus();
}

// Finds targets in a screenshot, which it decodes when it is first needed.
class Finder {
 public:
  explicit Finder(absl::string_view base64) : base64_(base64) {}

  absl::StatusOr<Point> Find(const Target& target) {
    const std::string failure = absl::StrCat("cannot find ", target.description);
    if (base64_.empty()) return OffScript(failure, ": the request holds no screenshot");
    if (screen_.pixels.empty()) {
      std::string bytes;
      if (!absl::Base64Unescape(base64_, &bytes)) return OffScript(failure, ": invalid base64");
      absl::StatusOr<Picture> screen = DecodePng(bytes);
      if (!screen.ok())
        return OffScript(failure, ": the screenshot is ", screen.status().message());
      screen_ = *std::move(screen);
    }
    const std::optional<Point> found = target.picture
                                           ? FindPicture(screen_, *target.picture, target.tolerance)
                                           : FindColor(screen_, target.color, target.tolerance);
    if (found) return Point{found->x + target.offset.x, found->y + target.offset.y};
    return OffScript(failure, " in the newest screenshot (", screen_.width, "x", screen_.height,
                     ")");
  }

 private:
  absl::string_view base64_;
  Picture screen_;
};

bool Matches(const Conversation& conversation, const Transcript& transcript) {
  return absl::StrContains(transcript.first_user_text, conversation.match) &&
         absl::StrContains(transcript.system_text, conversation.match_system) &&
         absl::StrContains(transcript.last_user_text, conversation.match_last) &&
         (!conversation.match_screen ||
          Finder(transcript.screenshot).Find(*conversation.match_screen).ok());
}

absl::StatusOr<Reply> Fill(Reply reply, const Replacements& words, absl::string_view screenshot) {
  Replacements in_json;
  for (const auto& [placeholder, word] : words) {
    const std::string quoted = Quote(word);
    in_json[placeholder] = quoted.substr(1, quoted.size() - 2);
  }
  absl::StrReplaceAll(words, &reply.thinking);
  absl::StrReplaceAll(words, &reply.text);
  Finder finder(screenshot);
  for (Call& call : reply.calls) {
    Replacements replacements = in_json;
    for (const auto& [key, target] : call.targets) {
      ASSIGN_OR_RETURN(const Point point, finder.Find(target));
      replacements[key] = absl::StrCat(point.x, ",", point.y);
    }
    absl::StrReplaceAll(replacements, &call.input);
  }
  return reply;
}

// The turn that follows `replies` replies, and how often it has been played by then.
std::pair<const Turn*, int64_t> TurnAfter(const Conversation& conversation, int64_t replies) {
  for (const Turn& turn : conversation.turns) {
    if (replies < turn.repeat) return {&turn, replies};
    replies -= turn.repeat;
  }
  return {nullptr, 0};
}

}  // namespace

absl::StatusOr<Cue> Player::Next(const Transcript& transcript) {
  const auto& conversations =
      transcript.asks_for_verdict ? script_.verifications : script_.conversations;
  const auto conversation = std::ranges::find_if(
      conversations, [&](const Conversation& one) { return Matches(one, transcript); });
  if (conversation == conversations.end()) {
    return OffScript("stand-in script: no conversation matches ",
                     Excerpt(transcript.first_user_text));
  }
  Cue cue{.turn = transcript.replies + 1};
  cue.seed = script_.seed * 1'000'003 + cue.turn;
  const auto play = [&]() -> absl::Status {
    const auto [turn, played] = TurnAfter(*conversation, transcript.replies);
    if (turn == nullptr) {
      return OffScript("the conversation has no such turn. The last user message is ",
                       Excerpt(transcript.last_user_text));
    }
    ASSIGN_OR_RETURN(Replacements words, Capture(*conversation, transcript.first_user_text));
    words["{turn}"] = absl::StrCat(cue.turn);
    words["{round}"] = absl::StrCat(played + 1);
    RETURN_IF_ERROR(CheckExpectations(*turn, words, transcript.last_user_text));
    cue.delay = turn->delay;
    cue.fault = TakeFault(*turn, transcript);
    const Reply& reply = cue.fault.kind == Fault::Kind::kReply ? cue.fault.reply : turn->reply;
    ASSIGN_OR_RETURN(cue.reply, Fill(reply, words, transcript.screenshot));
    return absl::OkStatus();
  };
  if (const absl::Status status = play(); !status.ok()) {
    return Annotate(status,
                    absl::StrCat("stand-in script, ",
                                 transcript.asks_for_verdict ? "verification " : "conversation ",
                                 conversation - conversations.begin() + 1, ", turn ", cue.turn));
  }
  return cue;
}

Fault Player::TakeFault(const Turn& turn, const Transcript& transcript) {
  if (turn.faults.empty()) return {};
  const std::string key = absl::StrCat(Sha256Hex(transcript.identity), transcript.replies);
  const absl::MutexLock lock(&mutex_);
  int64_t earlier = attempts_[{&turn, key}]++;
  for (const Fault& fault : turn.faults) {
    if (earlier < fault.times) return fault;
    earlier -= fault.times;
  }
  return {};
}

}  // namespace steadyhand::stand_in
