#include "clients/cli/story_printer.h"

#include <optional>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include "clients/cli/terminal.h"

namespace steadyhand::cli {
namespace {

constexpr absl::string_view kTextMargin = "  | ";
constexpr absl::string_view kReasoningMargin = "  ~ ";

// What `whole` has after `start`, whatever white space lies between a reply's blocks. Nothing if
// it starts otherwise.
std::optional<absl::string_view> After(absl::string_view whole, absl::string_view start) {
  for (const char byte : start) {
    if (absl::ConsumePrefix(&whole, {&byte, 1}) || absl::ascii_isspace(byte)) continue;
    whole = absl::StripLeadingAsciiWhitespace(whole);
    if (!absl::ConsumePrefix(&whole, {&byte, 1})) return std::nullopt;
  }
  return whole;
}

}  // namespace

void StoryPrinter::Print(absl::string_view lines) {
  if (lines.empty()) return;
  EndLine();
  out_ << lines << std::flush;
}

void StoryPrinter::PrintLive(const v1::LiveText& piece) {
  PrintBehind(piece.reasoning() ? kReasoningMargin : kTextMargin, piece.text());
  (piece.reasoning() ? shown_reasoning_ : shown_text_) += piece.text();
}

void StoryPrinter::PrintRest(const v1::ModelReplied& reply) {
  PrintRest(kReasoningMargin, reply.reasoning(), shown_reasoning_);
  PrintRest(kTextMargin, reply.text(), shown_text_);
  ForgetLive();
}

void StoryPrinter::ForgetLive() {
  shown_reasoning_.clear();
  shown_text_.clear();
}

void StoryPrinter::EndLine() {
  if (!std::exchange(open_margin_, {}).empty()) out_ << '\n' << std::flush;
}

void StoryPrinter::PrintRest(absl::string_view margin, absl::string_view whole,
                             absl::string_view shown) {
  const std::optional<absl::string_view> rest = After(whole, shown);
  if (!rest) Print("  Some of that was missed or replaced. In full:\n");
  PrintBehind(margin, absl::StripTrailingAsciiWhitespace(rest.value_or(whole)));
}

void StoryPrinter::PrintBehind(absl::string_view margin, absl::string_view text) {
  for (const char byte : Printable(absl::StrReplaceAll(text, {{"\r\n", "\n"}}))) {
    if (open_margin_ != margin) {
      EndLine();
      out_ << margin;
    }
    out_ << byte;
    open_margin_ = byte == '\n' ? "" : margin;
  }
  out_.flush();
}

}  // namespace steadyhand::cli
