#include "services/lib/base/text_file.h"

#include <iconv.h>

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/byte_order_mark.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand {
namespace {

// The byte order mark gives the order, and is dropped.
absl::StatusOr<std::string> FromUtf16(std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return ErrorAtLine(1, "this system cannot read UTF-16. Save the file as UTF-8");
  }
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  if (in_left > 0) {
    return ErrorAtLine(LineNumberAt(text, text.size()),
                       "not valid UTF-16 text. Save the file as UTF-8");
  }
  return text;
}

// Two Latin letters, each with its NUL on the same side.
bool LooksLikeUtf16(std::string_view bytes) {
  if (bytes.size() < 4) return false;
  const auto is_nul = [&](size_t offset) { return bytes[offset] == '\0'; };
  return is_nul(0) != is_nul(1) && is_nul(0) == is_nul(2) && is_nul(1) == is_nul(3);
}

absl::Status CheckIsText(absl::string_view text) {
  for (absl::string_view rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    if (ConsumeCodePoint(rest).value_or(0) == 0) {
      return ErrorAtLine(LineNumberAt(text, offset),
                         "not valid UTF-8 text. Save the file as UTF-8");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string_view bytes) {
  std::string text;
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    ASSIGN_OR_RETURN(text, FromUtf16(bytes));
  } else if (LooksLikeUtf16(bytes)) {
    return ErrorAtLine(1, "this looks like UTF-16 with no byte order mark. Save the file as UTF-8");
  } else {
    text = bytes.substr(ByteOrderMarkLength({bytes.data(), bytes.size()}));
  }
  RETURN_IF_ERROR(CheckIsText(text));
  return text;
}

absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, max_bytes));
  absl::StatusOr<std::string> text = DecodeText(bytes);
  if (!text.ok()) return InFile(path.string(), text.status());
  return text;
}

absl::StatusOr<std::string> ReadOneLineFile(const std::filesystem::path& path, size_t max_bytes) {
  ASSIGN_OR_RETURN(std::string text, ReadTextFile(path, max_bytes));
  for (const NumberedLine& line : FilledLines(text)) {
    if (line.number == 1) continue;
    return InFile(path.string(),
                  ErrorAtLine(line.number, "the file must hold one value, on one line"));
  }
  text.erase(std::min(text.find_first_of("\r\n"), text.size()));
  if (text.empty()) return absl::InvalidArgumentError(path.string() + " is empty");
  return text;
}

std::vector<NumberedLine> FilledLines(absl::string_view text) {
  std::vector<NumberedLine> lines;
  for (int number = 1; !text.empty(); ++number) {
    const absl::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    absl::ConsumePrefix(&text, "\r");
    absl::ConsumePrefix(&text, "\n");
    if (const absl::string_view filled = absl::StripAsciiWhitespace(line); !filled.empty()) {
      lines.push_back({number, filled});
    }
  }
  return lines;
}

absl::Status ErrorAtLine(int line, absl::string_view cause) {
  return absl::InvalidArgumentError(absl::StrCat(line, ": ", cause));
}

absl::Status InFile(absl::string_view file, const absl::Status& error_at_line) {
  return {error_at_line.code(), absl::StrCat(file, ":", error_at_line.message())};
}

int LineNumberAt(absl::string_view text, size_t offset) {
  int line = 1;
  for (size_t i = 0; i < offset && i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) ++line;
  }
  return line;
}

}  // namespace steadyhand
