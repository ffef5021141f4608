#pragma once

#include <span>
#include <string>
#include <vector>

#include "steadyhand/v1/observation.pb.h"

namespace steadyhand::observation {

// Words that stand side by side, from the left. Never empty.
using Phrase = std::vector<v1::Word>;

// Joins words into phrases, which it numbers from 1 in reading order: row by row, from the left.
std::vector<Phrase> ArrangeInPhrases(std::vector<v1::Word> words);

// These take at least one word.
std::string TextOf(std::span<const v1::Word> words);
v1::Region BoundsOf(std::span<const v1::Word> words);

// Text from the screen, for a message. One that is too long is left out and never cut, because a
// secret's value is only scrubbed from messages while it is whole.
std::string QuoteWhole(const std::string& text);

}  // namespace steadyhand::observation
