#include "clients/cli/action_words.h"

#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/config/proto_file.h"
#include "services/lib/keys/keys.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

// A bad word gives a harmless value and notes the error, so that each action reads straight
// through.
class ActionReader {
 public:
  explicit ActionReader(const std::vector<std::string>& words) : words_(words) {}

  absl::StatusOr<std::vector<v1::Action>> ReadAll() {
    std::vector<v1::Action> actions;
    while (next_ < words_.size()) {
      const std::string& first = words_[next_++];
      const std::string place = absl::StrCat("action ", actions.size() + 1);
      if (absl::StartsWith(first, "{")) {
        RETURN_IF_ERROR(config::ParseProto(first, place, actions.emplace_back()));
        continue;
      }
      Read(first, actions.emplace_back());
      RETURN_IF_ERROR(Annotate(status_, absl::StrCat(place, ", ", Quote(Abbreviate(first, 80)))));
    }
    return actions;
  }

 private:
  using Names = google::protobuf::RepeatedPtrField<std::string>;

  void Read(const std::string& first, v1::Action& action) {
    const size_t plus = first.rfind('+');
    const std::string verb = plus == std::string::npos ? first : first.substr(plus + 1);
    if (Names* modifiers = ReadPointer(verb, action)) {
      if (plus != std::string::npos) AddChord(first.substr(0, plus), *modifiers);
    } else if (first == "move") {
      *action.mutable_move()->mutable_target() = ReadTarget();
    } else if (first == "key") {
      AddChord(Next("keys such as ctrl+s"), *action.mutable_press_keys()->mutable_keys());
    } else if (first == "type") {
      action.mutable_type_text()->set_text(Next("a text"));
    } else if (first == "wait") {
      *action.mutable_wait()->mutable_duration() = ToProto(ReadDuration());
    } else if (first == "screenshot") {
      action.mutable_screenshot();
    } else if (first == "zoom") {
      ReadRegion(*action.mutable_zoom()->mutable_region());
    } else if (first == "launch") {
      const absl::StatusOr<v1::Launch> launch = ParseLaunch(Next("a command"));
      status_.Update(launch.status());
      if (launch.ok()) *action.mutable_launch() = *launch;
    } else if (first == "shell") {
      action.mutable_shell()->set_command(Next("a command"));
    } else {
      status_ = absl::InvalidArgumentError(
          "there is no such action; --help lists them. Put a text or a command of several words "
          "in quotes");
    }
  }

  // Returns where its modifiers go, or null if the verb is of another kind.
  Names* ReadPointer(const std::string& verb, v1::Action& action) {
    static const std::map<std::string, std::pair<v1::Button, int>> kClicks = {
        {"click", {v1::BUTTON_LEFT, 1}},
        {"double-click", {v1::BUTTON_LEFT, 2}},
        {"triple-click", {v1::BUTTON_LEFT, 3}},
        {"right-click", {v1::BUTTON_RIGHT, 1}},
        {"middle-click", {v1::BUTTON_MIDDLE, 1}}};
    if (const auto kind = kClicks.find(verb); kind != kClicks.end()) {
      v1::Click& click = *action.mutable_click();
      click.set_button(kind->second.first);
      click.set_count(kind->second.second);
      *click.mutable_target() = ReadTarget();
      return click.mutable_modifiers();
    }
    if (verb == "drag") {
      *action.mutable_drag()->add_path() = ReadTarget();
      *action.mutable_drag()->add_path() = ReadTarget();
      return action.mutable_drag()->mutable_modifiers();
    }
    if (verb != "scroll") return nullptr;
    ReadScroll(*action.mutable_scroll());
    return action.mutable_scroll()->mutable_modifiers();
  }

  void ReadScroll(v1::Scroll& scroll) {
    *scroll.mutable_target() = ReadTarget();
    const std::string way = Next("up, down, left or right");
    const bool vertical = way == "up" || way == "down";
    Require(vertical || way == "left" || way == "right");
    int notches = 0;
    Require(absl::SimpleAtoi(Next("a number of notches"), &notches) && notches > 0);
    if (!status_.ok()) return;
    if (way == "up" || way == "left") notches = -notches;
    vertical ? scroll.set_down(notches) : scroll.set_right(notches);
  }

  void ReadRegion(v1::Region& region) {
    const v1::Target corner = ReadTarget();
    const auto [width, height] = ReadPair('x', "a size such as 400x300");
    region.set_x(corner.point().x());
    region.set_y(corner.point().y());
    region.set_width(width);
    region.set_height(height);
  }

  v1::Target ReadTarget() {
    const auto [x, y] = ReadPair(',', "a point such as 640,400");
    v1::Target target;
    target.mutable_point()->set_x(x);
    target.mutable_point()->set_y(y);
    return target;
  }

  std::pair<int, int> ReadPair(char separator, absl::string_view wanted) {
    const std::string word = Next(wanted);
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(word, absl::MaxSplits(separator, 1));
    std::pair<int, int> pair;
    Require(absl::SimpleAtoi(parts.first, &pair.first) &&
            absl::SimpleAtoi(parts.second, &pair.second));
    return pair;
  }

  absl::Duration ReadDuration() {
    absl::Duration time;
    Require(absl::ParseDuration(Next("a duration such as 500ms or 2s"), &time) &&
            time >= absl::ZeroDuration() && time != absl::InfiniteDuration());
    return status_.ok() ? time : absl::ZeroDuration();
  }

  void AddChord(const std::string& chord, Names& into) {
    const absl::StatusOr<std::vector<std::string>> names = keys::SplitChord(chord);
    status_.Update(names.status());
    if (names.ok()) into.Add(names->begin(), names->end());
  }

  std::string Next(absl::string_view wanted) {
    const bool missing = next_ == words_.size();
    std::string word = missing ? "" : words_[next_++];
    complaint_ = absl::StrCat("expected ", wanted, ", found ",
                              missing ? "nothing" : Quote(Abbreviate(word, 80)));
    Require(!missing);
    return word;
  }

  // Of the word that was read last.
  void Require(bool valid) {
    if (!valid) status_.Update(absl::InvalidArgumentError(complaint_));
  }

  const std::vector<std::string>& words_;
  size_t next_ = 0;
  std::string complaint_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<std::vector<v1::Action>> ParseActions(const std::vector<std::string>& words) {
  return ActionReader(words).ReadAll();
}

absl::StatusOr<v1::Launch> ParseLaunch(absl::string_view command) {
  v1::Launch launch;
  std::string* word = nullptr;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == 0 && absl::ascii_isspace(c)) {
      word = nullptr;
      continue;
    }
    if (word == nullptr) word = launch.add_command();
    const bool escapes =
        c == '\\' && i + 1 < command.size() &&
        (quote == 0 || (quote == '"' && absl::StrContains("\"\\$`", command[i + 1])));
    if (escapes) {
      *word += command[++i];
    } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      *word += c;
    }
  }
  if (quote == 0 && !launch.command().empty()) return launch;
  return absl::InvalidArgumentError(absl::StrCat("the command ", Quote(Abbreviate(command, 80)),
                                                 quote == 0 ? " is empty" : " has an open quote"));
}

}  // namespace steadyhand::cli
