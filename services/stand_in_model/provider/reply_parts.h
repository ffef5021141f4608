#pragma once

#include <cstdint>
#include <string>

#include "services/stand_in_model/json/writer.h"
#include "services/stand_in_model/script/player.h"

// What every provider's reply is made of.
namespace steadyhand::stand_in {

// How a reply ends, for the providers that have other words for it than the script's.
enum class Ending : uint8_t { kFinished, kRefused, kOutOfTokens, kOther };
Ending EndingOf(const Cue& cue);

// Whether a model that can think has a thought before this reply, and which.
bool Thinks(const Reply& reply);
std::string ThoughtOf(const Reply& reply);

// The reply's text as a JSON string, whole or in the pieces of a stream. Empty if it has none.
std::string QuotedText(const Reply& reply);
std::vector<std::string> QuotedPieces(const Reply& reply, uint64_t seed);

// Cut between characters.
std::string FirstHalf(absl::string_view text);
int64_t OutputTokens(const Reply& reply);

// A field that no client knows if the fault is `unknown_parts`, and otherwise none.
JsonField FutureField(const Cue& cue);

}  // namespace steadyhand::stand_in
