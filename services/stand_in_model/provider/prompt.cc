#include "services/stand_in_model/provider/prompt.h"

#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/wait.h"
#include "services/stand_in_model/script/image_header.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in {
namespace {

constexpr int64_t kPatchSide = 32;
constexpr absl::Duration kCacheLife = absl::Minutes(5);

void AddLine(absl::string_view line, std::string& text) {
  absl::StrAppend(&text, text.empty() || line.empty() ? "" : "\n", line);
}

}  // namespace

void Prompt::AddPiece(Source source, const Node& piece, bool opens_reply) {
  if (source == Source::kModel && (opens_reply || source_ != Source::kModel)) {
    ++transcript_.replies;
    transcript_.earlier_user_texts.push_back(std::exchange(transcript_.last_user_text, ""));
  }
  source_ = source;
  if (!piece.present()) return;
  const std::string canonical = piece.Canonical();
  const std::string before = prefixes_.empty() ? "" : prefixes_.back().digest;
  prefixes_.push_back({Digest(before + canonical), tokens() + TextTokens(canonical)});
}

void Prompt::AddText(absl::string_view text) {
  if (source_ == Source::kSystem) AddLine(text, transcript_.system_text);
  if (source_ != Source::kUser) return;
  AddLine(text, transcript_.last_user_text);
  if (transcript_.replies > 0) return;
  AddLine(text, transcript_.first_user_text);
  if (transcript_.identity.empty()) transcript_.identity = std::string(text);
}

void Prompt::AddImage(const Node& place, absl::string_view media_type, absl::string_view data,
                      const ElidedBody& body, absl::string_view tool) {
  const absl::string_view base64 = body.Restore(data);
  const std::optional<ImageHeader> header = ReadImageHeader(base64);
  if (!header || header->media_type != media_type || !body.IsBase64(data)) {
    place.Fail(absl::StrCat("The data does not represent a valid ", media_type, " image."));
    return;
  }
  ++images_;
  const auto patches = [](int side) { return (side + kPatchSide - 1) / kPatchSide; };
  prefixes_.back().tokens += patches(header->width) * patches(header->height);
  if (!ReturnsOtherImages(tool)) transcript_.screenshot = base64;
}

void Prompt::AddImageUrl(const Node& url, const ElidedBody& body, absl::string_view tool) {
  constexpr absl::string_view kSeparator = ";base64,";
  absl::string_view rest = url.String();
  const size_t at = absl::ConsumePrefix(&rest, "data:") ? rest.find(kSeparator) : rest.npos;
  if (at == rest.npos) {
    url.Fail("Expected a base64 data URL with an image type. The stand-in downloads nothing.");
    return;
  }
  AddImage(url, rest.substr(0, at), rest.substr(at + kSeparator.size()), body, tool);
}

InputUsage Prompt::UseCache(PrefixStore& cache, absl::string_view model, int64_t min_tokens,
                            int64_t step) const {
  const absl::Time now = SteadyNow();
  int64_t read = 0;
  for (const Prefix& prefix : prefixes_) {
    if (prefix.tokens < min_tokens) continue;
    const std::string key = absl::StrCat(model, " ", prefix.digest);
    if (cache.Renew(key, now)) {
      read = prefix.tokens / step * step;
    } else {
      cache.Add(key, now, kCacheLife);
    }
  }
  return {.uncached = tokens() - read, .read = read};
}

}  // namespace steadyhand::stand_in
