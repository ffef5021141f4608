#pragma once

#include <random>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>

#include "services/stand_in_model/http/exchange.h"
#include "services/stand_in_model/script/script.h"

namespace steadyhand::stand_in {

// An empty `name` is left out.
std::string SseEvent(absl::string_view name, absl::string_view data);

// Turns a server-sent event into what a service sends in its place.
using Framing = std::string (*)(absl::string_view event);

// Makes the body of `response` from server-sent `events`, or from a plain body given as one event,
// and damages it as `fault` asks. `error_event` is the provider's way to give up mid-stream.
// `framing` may be null.
void Deliver(std::vector<std::string> events, const Fault& fault, const std::string& error_event,
             Framing framing, HttpResponse& response);

// Splits bytes where a careless reader would not expect it: inside lines, between the two line
// ends that close an event, and inside characters.
std::vector<absl::string_view> SplitAwkwardly(absl::string_view bytes, std::mt19937_64& random);

// Splits UTF-8 between characters, into pieces of about a word or two.
std::vector<absl::string_view> SplitText(absl::string_view text, std::mt19937_64& random);

}  // namespace steadyhand::stand_in
