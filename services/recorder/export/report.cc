#include "services/recorder/export/report.h"

#include <string_view>

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/status.h"

namespace steadyhand::recorder {

// The files of page/.
std::string_view ReportMarkup();
std::string_view ReportStyle();
std::string_view ReportWordsScript();
std::string_view ReportStoryScript();
std::string_view ReportPlayerScript();

namespace {

constexpr absl::string_view kEndOfData = "</script>\n";

std::string PlayerScript() {
  return std::string(ReportWordsScript()).append(ReportStoryScript()).append(ReportPlayerScript());
}

std::string AllowedByHash(const std::string& text) {
  return absl::StrCat("'sha256-", absl::Base64Escape(absl::HexStringToBytes(Sha256Hex(text))), "'");
}

// Not an <img>, so that a browser decodes only the picture that is shown.
std::string StartOfPicture(const ExportSource::Blob& picture) {
  return absl::StrCat(R"(<script type="text/plain" id="picture-)", picture.sha256, R"(">)");
}

}  // namespace

std::string ReportOpening(const std::string& facts) {
  const std::string style(ReportStyle());
  const std::string policy = absl::StrCat(
      "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; ", "style-src ",
      AllowedByHash(style), "; script-src ", AllowedByHash(PlayerScript()));
  return absl::StrCat(
      absl::StrReplaceAll(std::string(ReportMarkup()),
                          {{"POLICY", policy}, {"<!-- STYLE -->", "<style>" + style + "</style>"}}),
      R"(<script type="application/json" id="facts">)", facts, kEndOfData,
      R"(<script type="application/jsonl" id="events">)");
}

std::string ReportPlayer() {
  return absl::StrCat(kEndOfData, R"(<script type="module" async>)", PlayerScript(), kEndOfData);
}

std::string EscapeMarkup(const std::string& json) {
  return absl::StrReplaceAll(json, {{"<", "\\u003c"}});
}

int64_t EmbeddedSize(const ExportSource::Blob& picture) {
  return std::ssize(StartOfPicture(picture)) + (picture.size_bytes + 2) / 3 * 4 +
         std::ssize(kEndOfData);
}

absl::Status Embed(const ExportSource& source, const ExportSource::Blob& picture, ByteSink sink,
                   absl::FunctionRef<void(absl::string_view)> observe) {
  RETURN_IF_ERROR(sink(StartOfPicture(picture)));
  RETURN_IF_ERROR(source.Read(picture, [&](absl::string_view piece) {
    observe(piece);
    return sink(absl::Base64Escape(piece));
  }));
  return sink(kEndOfData);
}

}  // namespace steadyhand::recorder
