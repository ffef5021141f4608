#include "services/executor/lease/report_scrubbing.h"

#include <map>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <re2/re2.h>

#include "services/lib/host_channel/limits.h"
#include "services/lib/session/blobs.h"

namespace steadyhand::executor {
namespace {

// Not a placeholder: a byte or two can match by chance.
constexpr absl::string_view kDropped = "[...]";
// In the path of a view that starts within a line.
constexpr absl::string_view kViewOffsetMark = "#byte=";

std::string WithoutOpenEnd(absl::string_view text, const secrets::Scrubber& scrubber) {
  const size_t open = scrubber.OpenEnd(text);
  return absl::StrCat(text.substr(0, text.size() - open), open > 0 ? kDropped : "");
}

std::string WithoutOpenStart(absl::string_view text, const secrets::Scrubber& scrubber) {
  const size_t open = scrubber.OpenStart(text);
  return absl::StrCat(open > 0 ? kDropped : "", text.substr(open));
}

// Trims both sides of each of the host's notes that bytes were left out.
std::string WithoutCutValues(const std::string& output, const secrets::Scrubber& scrubber) {
  static const RE2 kNote(R"((?s)(.*?)(\n\[\.\.\. \d+ bytes left out\. [^\n]*\.\.\.\]\n))",
                         RE2::Latin1);
  re2::StringPiece rest(output);
  std::string trimmed;
  std::string before;
  std::string note;
  while (RE2::Consume(&rest, kNote, &before, &note)) {
    if (!trimmed.empty()) before = WithoutOpenStart(before, scrubber);
    absl::StrAppend(&trimmed, WithoutOpenEnd(before, scrubber), note);
  }
  return trimmed.empty() ? output : trimmed + WithoutOpenStart(std::string(rest), scrubber);
}

void ScrubOutput(const v1::Action& action, v1::ActionResult& result,
                 const secrets::Scrubber& scrubber) {
  std::string output = scrubber.Scrub(result.output());
  if (result.omitted_output_bytes() > 0) output = WithoutCutValues(output, scrubber);
  // A command that was stopped may have been in the middle of a value.
  if (result.outcome() == v1::OUTCOME_FAILED) output = WithoutOpenEnd(output, scrubber);
  if (absl::StrContains(action.view_file().path(), kViewOffsetMark)) {
    // The view goes on from a cut, after a line number and a tab.
    const size_t start = output.find('\t') + 1;
    output = output.substr(0, start) + WithoutOpenStart(output.substr(start), scrubber);
  }
  // Placeholders can be longer than their values.
  if (output.size() > host_channel::kMaxOutputBytes) {
    constexpr size_t kKept = host_channel::kMaxOutputBytes / 2 - 64;
    const size_t omitted = output.size() - 2 * kKept;
    output.replace(kKept, omitted, absl::StrCat("\n[... ", omitted, " bytes left out. ...]\n"));
    result.set_omitted_output_bytes(result.omitted_output_bytes() + static_cast<int64_t>(omitted));
  }
  result.set_output(std::move(output));
}

// A value with spaces in it is read off the screen as several words. They become one.
void JoinWordsOfValues(v1::Observation& observation, const secrets::Scrubber& scrubber) {
  auto& words = *observation.mutable_words();
  for (int first = 0; first < words.size(); ++first) {
    std::string phrase = words[first].text();
    for (int last = first + 1; last < words.size(); ++last) {
      if (scrubber.OpenEnd(phrase + " ") == 0) break;
      const std::string apart = scrubber.Scrub(phrase) + " " + scrubber.Scrub(words[last].text());
      absl::StrAppend(&phrase, " ", words[last].text());
      if (scrubber.Scrub(phrase) == apart) continue;
      words[first].set_text(phrase);
      words.DeleteSubrange(first + 1, last - first);
      last = first;
    }
  }
}

void ScrubObservation(v1::Observation& observation, const secrets::Scrubber& scrubber) {
  JoinWordsOfValues(observation, scrubber);
  observation.set_summary(scrubber.ScrubMessage(observation.summary()));
  for (v1::Window& window : *observation.mutable_windows()) {
    window.set_title(scrubber.ScrubMessage(window.title()));
  }
  scrubber.ScrubAll(observation);
}

void ScrubFiles(wire::BatchReport& report, const secrets::Scrubber& scrubber) {
  // By the digests that they came with. Two files can have the same, and each a blob of its own.
  std::multimap<std::string, v1::ActionResult*> files;
  for (v1::ActionResult& result : *report.mutable_results()) {
    if (result.has_file()) files.emplace(result.file().sha256(), &result);
  }
  for (wire::Blob& blob : *report.mutable_blobs()) {
    const auto [first, end] = files.equal_range(blob.ref().sha256());
    if (first == end) continue;
    std::string scrubbed = scrubber.Scrub(blob.data());
    if (scrubbed == blob.data()) continue;
    blob = MakeBlob(std::move(scrubbed), blob.ref().media_type());
    for (auto file = first; file != end; ++file) {
      *file->second->mutable_file() = blob.ref();
      file->second->set_message(
          "The file held a secret's value, and is stored with its placeholder.");
    }
  }
}

}  // namespace

void ScrubReport(const wire::PerformRequest& request, wire::BatchReport& report) {
  const secrets::Scrubber scrubber(
      secrets::WithBrowserValues(request.secrets(), request.browser()));
  if (scrubber.empty()) return;
  for (int i = 0; i < report.results_size(); ++i) {
    v1::ActionResult& result = *report.mutable_results(i);
    result.set_message(scrubber.ScrubMessage(result.message()));
    ScrubOutput(request.actions(i), result, scrubber);
    if (result.has_browser()) scrubber.ScrubAll(*result.mutable_browser());
    if (result.front().has_window()) {
      v1::Window& window = *result.mutable_front()->mutable_window();
      window.set_title(scrubber.ScrubMessage(window.title()));
      scrubber.ScrubAll(window);
    }
    if (result.has_observation()) ScrubObservation(*result.mutable_observation(), scrubber);
    for (v1::Action& action : *result.mutable_resolved()) scrubber.ScrubAll(action);
  }
  ScrubFiles(report, scrubber);
  report.set_desktop_lost(scrubber.ScrubMessage(report.desktop_lost()));
}

}  // namespace steadyhand::executor
