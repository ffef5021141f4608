#pragma once

#include <filesystem>

#include "services/stand_in_model/script/script.h"
#include "services/stand_in_model/script/setting.h"

namespace steadyhand::stand_in {

// Reads one of a turn's `calls`, with the pictures that it names in `folder`.
Call ReadCall(const Setting& node, const std::filesystem::path& folder);

// Reads a colour or a picture, with its tolerance.
Target ReadSought(const Setting& find, const std::filesystem::path& folder);

// A regular expression.
std::shared_ptr<const re2::RE2> ReadPattern(const Setting& node);

}  // namespace steadyhand::stand_in
