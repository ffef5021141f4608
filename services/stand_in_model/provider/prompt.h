#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "services/stand_in_model/json/elided_body.h"
#include "services/stand_in_model/json/node.h"
#include "services/stand_in_model/provider/prefix_store.h"
#include "services/stand_in_model/provider/usage.h"
#include "services/stand_in_model/script/player.h"

namespace steadyhand::stand_in {

// Gathers the pieces of a request, in order, for a provider that caches prefixes by itself.
class Prompt {
 public:
  enum class Source : uint8_t { kSystem, kUser, kModel };

  // Neighbouring pieces from the model are one reply, unless `opens_reply` says otherwise.
  // Results count as the user's.
  void AddPiece(Source source, const Node& piece, bool opens_reply = false);
  // These say what the last piece holds. `tool` is the one whose result it is, if any.
  void AddText(absl::string_view text);
  void AddImage(const Node& place, absl::string_view media_type, absl::string_view data,
                const ElidedBody& body, absl::string_view tool = "");
  void AddImageUrl(const Node& url, const ElidedBody& body, absl::string_view tool = "");

  // Reads the longest prefix that `model` has seen in the last minutes, and stores every prefix.
  // Less than `min_tokens` is not read, and the rest in multiples of `step`.
  InputUsage UseCache(PrefixStore& cache, absl::string_view model, int64_t min_tokens,
                      int64_t step) const;

  Transcript& transcript() { return transcript_; }
  int64_t tokens() const { return prefixes_.empty() ? 0 : prefixes_.back().tokens; }
  int64_t images() const { return images_; }

 private:
  struct Prefix {
    std::string digest;
    int64_t tokens = 0;
  };

  Transcript transcript_;
  std::vector<Prefix> prefixes_;
  Source source_ = Source::kSystem;
  int64_t images_ = 0;
};

}  // namespace steadyhand::stand_in
