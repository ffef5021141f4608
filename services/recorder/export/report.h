#pragma once

#include <cstdint>
#include <string>

#include "services/recorder/export/source.h"

// The pieces of report.html. In order: its opening, the events' lines, the player, the pictures.
namespace steadyhand::recorder {

// `facts` is JSON that has been through `EscapeMarkup`, as the events' lines must have.
std::string ReportOpening(const std::string& facts);
std::string ReportPlayer();

// The same JSON value without a "<", so that it cannot end the element that holds it.
std::string EscapeMarkup(const std::string& json);

int64_t EmbeddedSize(const ExportSource::Blob& picture);
// Also gives `observe` the picture's own bytes.
absl::Status Embed(const ExportSource& source, const ExportSource::Blob& picture, ByteSink sink,
                   absl::FunctionRef<void(absl::string_view)> observe);

}  // namespace steadyhand::recorder
