#include "services/stand_in_model/script/player.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in {
namespace {

using Replacements = std::map<std::string, std::string>;

template <typename... Parts>
absl::Status OffScript(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string Excerpt(absl::string_view text) { return Quote(Abbreviate(text, 1000)); }

std::optional<std::vector<std::string>> Capture(const Conversation& conversation,
                                                const std::string& task) {
  if (conversation.capture == nullptr) return std::vector<std::string>();
  const RE2& pattern = *conversation.capture;
  const int count = pattern.NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> groups(count);
  if (!pattern.Match(task, 0, task.size(), RE2::UNANCHORED, groups.data(), count)) {
    return std::nullopt;
  }
  return std::vector<std::string>(groups.begin() + 1, groups.end());
}

Replacements WordsFor(const std::vector<std::string>& groups, int64_t turn, int64_t round) {
  Replacements words = {{"{turn}", absl::StrCat(turn)}, {"{round}", absl::StrCat(round)}};
  for (size_t i = 0; i < groups.size(); ++i) words[absl::StrCat("{", i + 1, "}")] = groups[i];
  return words;
}

const std::vector<Conversation>& ConversationsFor(const Script& script,
                                                  const Transcript& transcript) {
  return transcript.asks_for_verdict ? script.verifications : script.conversations;
}

// A verifier may be shown the summary of the work that it checks, which is not its own.
std::optional<Bookmark> ResumedFrom(const Transcript& transcript) {
  std::optional<Bookmark> bookmark = FindBookmark(transcript.first_user_text);
  if (bookmark && bookmark->verifies != transcript.asks_for_verdict) return std::nullopt;
  return bookmark;
}

Bookmark Beginning(const std::vector<Conversation>& conversations, const Transcript& transcript) {
  Bookmark start{.task = Digest(transcript.identity), .verifies = transcript.asks_for_verdict};
  for (size_t i = 0; i < conversations.size(); ++i) {
    if (!absl::StrContains(transcript.first_user_text, conversations[i].match)) continue;
    if (auto groups = Capture(conversations[i], transcript.first_user_text)) {
      start.captures[i] = *std::move(groups);
    }
  }
  return start;
}

absl::Status CheckExpectations(const Turn& turn, const Replacements& words, const std::string& said,
                               const std::vector<std::string>& summarized) {
  for (const bool wanted : {true, false}) {
    for (const std::string& pattern : wanted ? turn.must_contain : turn.must_not_contain) {
      const std::string text = absl::StrReplaceAll(pattern, words);
      if (absl::StrContains(said, text) == wanted) continue;
      if (wanted && std::ranges::count(summarized, text) > 0) continue;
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

// All but `match`, which only the original task can meet.
bool MatchesNow(const Conversation& conversation, const Transcript& transcript) {
  return absl::StrContains(transcript.model, conversation.match_model) &&
         absl::StrContains(transcript.system_text, conversation.match_system) &&
         absl::StrContains(transcript.last_user_text, conversation.match_last) &&
         (!conversation.match_screen ||
          Finder(transcript.screenshot).Find(*conversation.match_screen).ok());
}

std::optional<std::string> QuoteFrom(const std::string& text, const Quotation& quotation) {
  static const RE2 kRef(R"(\[(ref_\d+)\])");
  std::string found;
  if (!quotation.ref) {
    return RE2::PartialMatch(text, *quotation.pattern, &found) ? std::optional(found)
                                                               : std::nullopt;
  }
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  for (const std::string& line : lines) {
    if (RE2::PartialMatch(line, *quotation.pattern) && RE2::PartialMatch(line, kRef, &found)) {
      return found;
    }
  }
  return std::nullopt;
}

// From the newest message that has it.
absl::StatusOr<std::string> FindQuotation(const Transcript& transcript,
                                          const Quotation& quotation) {
  std::optional<std::string> found = QuoteFrom(transcript.last_user_text, quotation);
  const std::vector<std::string>& earlier = transcript.earlier_user_texts;
  for (auto text = earlier.rbegin(); !found && text != earlier.rend(); ++text) {
    found = QuoteFrom(*text, quotation);
  }
  if (found) return *std::move(found);
  return OffScript(quotation.ref ? "no line with a ref matches " : "no result matches ",
                   Quote(quotation.pattern->pattern()), ". The last user message is ",
                   Excerpt(transcript.last_user_text));
}

absl::StatusOr<Reply> Fill(Reply reply, const Replacements& words, const Transcript& transcript) {
  Replacements in_json;
  for (const auto& [placeholder, word] : words) {
    const std::string quoted = Quote(word);
    in_json[placeholder] = quoted.substr(1, quoted.size() - 2);
  }
  absl::StrReplaceAll(words, &reply.thinking);
  absl::StrReplaceAll(words, &reply.text);
  absl::StrReplaceAll(words, &reply.safety_check);
  Finder finder(transcript.screenshot);
  for (Call& call : reply.calls) {
    Replacements replacements = in_json;
    for (const auto& [key, target] : call.targets) {
      ASSIGN_OR_RETURN(const Point point, finder.Find(target));
      replacements[key] = target.as_fields ? absl::StrCat(R"("x":)", point.x, R"(,"y":)", point.y)
                                           : absl::StrCat(point.x, ",", point.y);
    }
    for (const auto& [key, quotation] : call.quotations) {
      ASSIGN_OR_RETURN(const std::string found, FindQuotation(transcript, quotation));
      replacements[key] = Quote(found);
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

bool Transcript::AsksForSummary() const {
  return asks_for_compaction ||
         (forbids_calls && absl::StrContains(last_user_text, "Write a summary"));
}

absl::StatusOr<Cue> Player::Next(const Transcript& transcript) {
  const std::vector<Conversation>& conversations = ConversationsFor(script_, transcript);
  const std::optional<Bookmark> resumed = ResumedFrom(transcript);
  const Bookmark start = resumed ? *resumed : Beginning(conversations, transcript);
  Cue cue{.turn = start.turns_played + transcript.replies + 1};
  cue.seed = script_.seed * 1'000'003 + cue.turn;
  if (transcript.AsksForSummary() && !start.captures.empty()) {
    const absl::Status status = Summarize(start, transcript, cue);
    if (!status.ok()) return Annotate(status, "stand-in script, summary");
    return cue;
  }
  for (size_t i = 0; i < conversations.size(); ++i) {
    const Conversation& conversation = conversations[i];
    const auto groups = start.captures.find(i);
    const bool captured = groups != start.captures.end();
    const bool fits_task =
        resumed ? captured : absl::StrContains(transcript.first_user_text, conversation.match);
    if (!fits_task || !MatchesNow(conversation, transcript)) continue;
    if (!start.verifies) cue.conversation = static_cast<int64_t>(i) + 1;
    const absl::Status status =
        captured ? Play(conversation, groups->second, start, transcript, cue)
                 : OffScript("capture ", Quote(conversation.capture->pattern()), " does not match ",
                             Excerpt(transcript.first_user_text));
    if (status.ok()) return cue;
    return Annotate(status, absl::StrCat("stand-in script, ",
                                         start.verifies ? "verification " : "conversation ", i + 1,
                                         ", turn ", cue.turn));
  }
  return OffScript("stand-in script: no conversation matches ",
                   Excerpt(transcript.first_user_text));
}

absl::Status Player::Play(const Conversation& conversation, const std::vector<std::string>& groups,
                          const Bookmark& start, const Transcript& transcript, Cue& cue) {
  const auto [turn, played] = TurnAfter(conversation, cue.turn - 1);
  if (turn == nullptr) {
    return OffScript("the conversation has no such turn. The last user message is ",
                     Excerpt(transcript.last_user_text));
  }
  const Replacements words = WordsFor(groups, cue.turn, played + 1);
  RETURN_IF_ERROR(
      CheckExpectations(*turn, words, transcript.last_user_text,
                        transcript.replies == 0 ? start.seen : std::vector<std::string>()));
  cue.delay = turn->delay;
  cue.fault = TakeFault(turn->faults, start.task, cue.turn);
  const Reply& reply = cue.fault.kind == Fault::Kind::kReply ? cue.fault.reply : turn->reply;
  ASSIGN_OR_RETURN(cue.reply, Fill(reply, words, transcript));
  return absl::OkStatus();
}

absl::Status Player::Summarize(const Bookmark& start, const Transcript& transcript, Cue& cue) {
  cue.fault = TakeFault(script_.summary_faults, start.task, cue.turn);
  if (cue.fault.kind == Fault::Kind::kReply) {
    ASSIGN_OR_RETURN(cue.reply, Fill(cue.fault.reply, WordsFor({}, cue.turn, 1), transcript));
    return absl::OkStatus();
  }
  Bookmark next = start;
  next.turns_played = cue.turn - 1;
  if (transcript.replies > 0) next.seen.clear();
  const std::vector<Conversation>& conversations = ConversationsFor(script_, transcript);
  for (const auto& [index, groups] : start.captures) {
    if (index >= conversations.size()) return OffScript("the bookmark is from another script");
    const auto [turn, played] = TurnAfter(conversations[index], next.turns_played);
    if (turn == nullptr) continue;
    for (const std::string& pattern : turn->must_contain) {
      std::string text = absl::StrReplaceAll(pattern, WordsFor(groups, cue.turn, played + 1));
      if (absl::StrContains(transcript.last_user_text, text)) next.seen.push_back(std::move(text));
    }
  }
  cue.reply = {.may_think = false,
               .text = absl::StrCat("The stand-in has played ", next.turns_played, " turns. ")};
  if (cue.fault.kind != Fault::Kind::kTruncatedCall) cue.reply.text += WriteBookmark(next);
  return absl::OkStatus();
}

Fault Player::TakeFault(const std::vector<Fault>& faults, const std::string& task, int64_t turn) {
  if (faults.empty()) return {};
  const absl::MutexLock lock(&mutex_);
  int64_t earlier = attempts_[{&faults, absl::StrCat(task, turn)}]++;
  for (const Fault& fault : faults) {
    if (earlier < fault.times) return fault;
    earlier -= fault.times;
  }
  return {};
}

}  // namespace steadyhand::stand_in
