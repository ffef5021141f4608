#include "services/stand_in_model/json/elided_body.h"

#include <cstring>
#include <string_view>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

namespace steadyhand::stand_in {
namespace {

constexpr size_t kMinElidedBytes = 64;
constexpr std::string_view kKey = R"("data")";

// The string after the key that ends at `at`, if it is all base64. Some encoders escape slashes.
absl::string_view Base64Value(const char* at) {
  at += std::strspn(at, " \t\r\n:");
  if (*at != '"') return {};
  const char* const start = ++at;
  for (at += std::strspn(at, kBase64Alphabet); at[0] == '\\' && at[1] == '/';) {
    at += 1 + std::strspn(at + 1, kBase64Alphabet);
  }
  return *at == '"' ? absl::string_view(start, at - start) : absl::string_view();
}

}  // namespace

ElidedBody::ElidedBody(const std::string& body) {
  size_t copied = 0;
  for (size_t at = body.find(kKey); at != std::string::npos; at = body.find(kKey, at)) {
    at += kKey.size();
    absl::string_view value = Base64Value(body.c_str() + at);
    if (value.size() < kMinElidedBytes) continue;
    const size_t start = value.data() - body.data();
    text_.append(body, copied, start - copied);
    copied = at = start + value.size();
    if (value.find('\\') != absl::string_view::npos) {
      value = unescaped_.emplace_back(absl::StrReplaceAll(value, {{"\\", ""}}));
    }
    const size_t hash = std::hash<std::string_view>()({value.data(), value.size()});
    std::string label = absl::StrCat("<elided ", value.size(), " bytes ", absl::Hex(hash), ">");
    text_ += label;
    values_.emplace(std::move(label), value);
  }
  text_.append(body, copied);
}

absl::string_view ElidedBody::Restore(absl::string_view label) const {
  const auto found = values_.find(label);
  return found == values_.end() ? label : found->second;
}

}  // namespace steadyhand::stand_in
