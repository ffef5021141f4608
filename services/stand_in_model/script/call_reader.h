#pragma once

#include <filesystem>

#include "services/stand_in_model/json/node.h"
#include "services/stand_in_model/script/script.h"

namespace steadyhand::stand_in {

// Reads one of a turn's `calls`, with the pictures that it names in `folder`.
Call ReadCall(const Node& node, const std::filesystem::path& folder);

// Reads a colour or a picture, with its tolerance.
Target ReadSought(const Node& find, const std::filesystem::path& folder);

// A regular expression.
std::shared_ptr<const re2::RE2> ReadPattern(const Node& node);

}  // namespace steadyhand::stand_in
