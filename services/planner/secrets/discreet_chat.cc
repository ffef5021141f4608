#include "services/planner/secrets/discreet_chat.h"

#include <map>
#include <set>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/json/json.h"
#include "services/lib/session/blobs.h"
#include "services/planner/http/reply_stream.h"

namespace steadyhand::planner {
namespace {

// The strings of a response by their place in its JSON. A stream spreads one text over many events,
// always in the same place, so joining them gives the text back in any dialect.
using Strands = std::map<std::string, std::string>;

void Gather(const Json& value, const std::string& place, Strands& strands) {
  static const std::set<std::string> kNotTheModels = {
      "encrypted_content", "id", "model", "role", "signature", "thoughtSignature", "type"};
  if (value.is_string()) strands[place] += value.get_ref<const std::string&>();
  if (!value.is_structured()) return;
  for (auto it = value.begin(); it != value.end(); ++it) {
    if (value.is_array()) {
      Gather(*it, place, strands);
    } else if (!kNotTheModels.contains(it.key())) {
      Gather(*it, absl::StrCat(place, "/", it.key()), strands);
    }
  }
}

Strands StrandsOf(const wire::Blob& raw) {
  Strands strands;
  const auto gather = [&](absl::string_view json) {
    Gather(ParseObject(MendJson(json)).value_or(Json()), "", strands);
    return absl::OkStatus();
  };
  // The reply was decoded from these bytes, so they are sound.
  if (http::ReplyStream::IsStream(raw.ref().media_type())) {
    http::ReplyStream(raw.ref().media_type()).Feed(raw.data(), gather).IgnoreError();
  } else {
    gather(raw.data()).IgnoreError();
  }
  return strands;
}

// JSON can spell any character as an escape. This leaves only the escapes that it must have.
std::string WithPlainCharacters(absl::string_view json) {
  constexpr size_t kEscape = 6;
  std::string plain;
  while (!json.empty()) {
    size_t size = json.front() == '\\' ? 2 : 1;
    if (absl::StartsWith(json, "\\u")) size = kEscape;
    const bool high = size == kEscape && json.size() >= 2 * kEscape &&
                      absl::ascii_tolower(json[2]) == 'd' && absl::StrContains("89abAB", json[3]);
    const absl::string_view piece = json.substr(0, high ? 2 * kEscape : size);
    json.remove_prefix(piece.size());
    const Json character = size == 1 ? Json()
                                     : Json::parse(absl::StrCat("\"", piece, "\""), nullptr,
                                                   /*allow_exceptions=*/false);
    const std::string quoted = character.is_string() ? character.dump() : "";
    absl::StrAppend(
        &plain, quoted.empty() ? piece : absl::string_view(quoted).substr(1, quoted.size() - 2));
  }
  return plain;
}

// Scrubs text that may be JSON, also broken JSON. Returns whether it held a value.
bool ScrubEscaped(std::string& text, const secrets::Scrubber& scrubber) {
  const std::string scrubbed = scrubber.Scrub(text);
  const std::string plain = WithPlainCharacters(scrubbed);
  std::string result = scrubber.Scrub(plain);
  if (result == plain) result = scrubbed;
  return std::exchange(text, result) != result;
}

// The request holds no value, and is all that is kept.
void DropResponse(Answer& answer, const v1::ModelCall& call) {
  std::erase_if(answer.blobs, [&](const wire::Blob& blob) {
    return blob.ref().sha256() != call.request().sha256();
  });
}

void ScrubReply(Answer& reply, const secrets::Scrubber& scrubber) {
  auto& event = std::get<v1::ModelReplied>(reply.event);
  bool found = false;
  for (std::string* text : {event.mutable_text(), event.mutable_reasoning()}) {
    found |= ScrubEscaped(*text, scrubber);
  }
  event.set_stop_detail(scrubber.ScrubMessage(event.stop_detail()));
  for (v1::ToolCall& call : *event.mutable_tool_calls()) {
    found |= ScrubEscaped(*call.mutable_input(), scrubber);
    found |= ScrubEscaped(*call.mutable_name(), scrubber);
  }
  // The raw reply also holds what the event leaves out, such as a call that was cut off.
  Json remains = Json::object();
  for (const wire::Blob& blob : reply.blobs) {
    if (blob.ref().sha256() != event.raw().sha256()) continue;
    for (auto& [place, text] : StrandsOf(blob)) {
      std::string name = place;
      found |= ScrubEscaped(name, scrubber);
      found |= ScrubEscaped(text, scrubber);
      remains[name] = text;
    }
  }
  if (!found) return;
  DropResponse(reply, event.call());
  *event.mutable_raw() =
      reply.blobs.emplace_back(MakeBlob(remains.dump(), "application/json")).ref();
  event.clear_content();
  event.set_scrubbed(true);
}

}  // namespace

absl::StatusOr<Answer> AskDiscreetly(Chat& chat, const Question& question,
                                     const secrets::Scrubber& scrubber,
                                     const std::stop_token& stop) {
  if (scrubber.empty()) return chat.Ask(question, stop);
  std::string pending;
  bool is_reasoning = false;
  const auto show = [&](const std::string& text) {
    if (!text.empty()) question.on_text(is_reasoning, text);
  };
  Question discreet = question;
  discreet.on_text = [&](bool reasoning, const std::string& text) {
    if (reasoning != is_reasoning) show(scrubber.Scrub(std::exchange(pending, "")));
    is_reasoning = reasoning;
    show(scrubber.Release(pending += text));
  };
  ASSIGN_OR_RETURN(Answer answer, chat.Ask(discreet, stop));
  if (auto* failure = std::get_if<v1::ModelCallFailed>(&answer.event)) {
    // What is pending may be a value that broke off, and is never shown.
    failure->set_message(scrubber.ScrubMessage(failure->message()));
    failure->clear_raw();
    DropResponse(answer, failure->call());
    return answer;
  }
  show(scrubber.Scrub(pending));
  ScrubReply(answer, scrubber);
  return answer;
}

}  // namespace steadyhand::planner
