#include "services/stand_in_model/json/elided_body.h"

#include <cstdint>
#include <cstring>
#include <string_view>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

namespace steadyhand::stand_in {
namespace {

constexpr size_t kMinElidedBytes = 64;
constexpr std::string_view kKey = R"("data)";
constexpr const char* kEitherAlphabet =
    "-_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
constexpr const char* kStandardAlphabet = kEitherAlphabet + 2;

// Where the data starts, given the text after `"data`. Null if that is no key and no data URL.
const char* StartOfData(const char* at) {
  if (*at == '"') {
    at += 1 + std::strspn(at + 1, " \t\r\n:");
    return *at == '"' ? at + 1 : nullptr;
  }
  if (*at != ':') return nullptr;
  constexpr std::string_view kEncoding = ";base64,";
  at += std::strcspn(at, ";\"");
  return std::strncmp(at, kEncoding.data(), kEncoding.size()) == 0 ? at + kEncoding.size()
                                                                   : nullptr;
}

// Skips whole blocks of the standard alphabet. Unlike strspn, the compiler can vectorize this.
const char* SkipBlocks(const char* at, const char* end) {
  constexpr int kBlock = 256;
  for (; end - at >= kBlock; at += kBlock) {
    uint8_t foreign = 0;
    for (int i = 0; i < kBlock; ++i) {
      const auto byte = static_cast<uint8_t>(at[i]);
      const uint8_t letter = static_cast<uint8_t>((byte | 0x20) - 'a') < 26 ? 1 : 0;
      const uint8_t digit_or_slash = static_cast<uint8_t>(byte - '/') < 11 ? 1 : 0;
      foreign |= 1 ^ (letter | digit_or_slash | (byte == '+' ? 1 : 0));
    }
    if (foreign != 0) break;
  }
  return at;
}

// The rest of the string, if it is all base64. Some encoders escape slashes.
absl::string_view Base64Value(const char* const start, const char* end, const char* alphabet) {
  if (start == nullptr) return {};
  const char* at = SkipBlocks(start, end);
  at += std::strspn(at, alphabet);
  while (at[0] == '\\' && at[1] == '/') at += 1 + std::strspn(at + 1, alphabet);
  return *at == '"' ? absl::string_view(start, at - start) : absl::string_view();
}

}  // namespace

ElidedBody::ElidedBody(const std::string& body, bool web_safe)
    : alphabet_(web_safe ? kEitherAlphabet : kStandardAlphabet) {
  size_t copied = 0;
  for (size_t at = body.find(kKey); at != std::string::npos; at = body.find(kKey, at)) {
    at += kKey.size();
    absl::string_view value =
        Base64Value(StartOfData(body.c_str() + at), body.data() + body.size(), alphabet_);
    if (value.size() < kMinElidedBytes) continue;
    const size_t start = value.data() - body.data();
    text_.append(body, copied, start - copied);
    copied = at = start + value.size();
    const auto holds = [&](char c) { return value.find(c) != absl::string_view::npos; };
    if (holds('\\') || (web_safe && (holds('-') || holds('_')))) {
      value =
          unescaped_.emplace_back(absl::StrReplaceAll(value, {{"\\", ""}, {"-", "+"}, {"_", "/"}}));
    }
    const size_t hash = std::hash<std::string_view>()({value.data(), value.size()});
    std::string label = absl::StrCat("<elided ", value.size(), " bytes ", absl::Hex(hash), ">");
    text_ += label;
    values_.emplace(std::move(label), value);
  }
  text_.append(body, copied);
}

bool ElidedBody::IsBase64(absl::string_view value) const {
  const bool padded = alphabet_ == kEitherAlphabet || Restore(value).size() % 4 == 0;
  return padded &&
         (values_.contains(value) || value.find_first_not_of(alphabet_) == absl::string_view::npos);
}

absl::string_view ElidedBody::Restore(absl::string_view label) const {
  const auto found = values_.find(label);
  return found == values_.end() ? label : found->second;
}

}  // namespace steadyhand::stand_in
