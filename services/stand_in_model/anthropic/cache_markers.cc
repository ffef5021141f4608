#include <algorithm>

#include "services/stand_in_model/anthropic/readers.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr int kMaxMarkers = 4;

}  // namespace

absl::Duration ReadCacheMarker(const Node& cache_control) {
  if (!cache_control.present()) return absl::ZeroDuration();
  cache_control.AllowOnly({"type", "ttl"});
  cache_control.Required("type").OneOf({"ephemeral"});
  return cache_control["ttl"].OneOf({"5m", "1h"}) == "1h" ? absl::Hours(1) : absl::Minutes(5);
}

void CheckCacheMarkers(const Node& root, Request& request) {
  std::vector<absl::Duration> ttls;
  for (const Block& block : request.blocks) {
    if (block.cache_ttl != absl::ZeroDuration()) ttls.push_back(block.cache_ttl);
  }
  const absl::Duration ttl = ReadCacheMarker(root["cache_control"]);
  const auto last = std::find_if(request.blocks.rbegin(), request.blocks.rend(),
                                 [](const Block& block) { return !block.IsThinking(); });
  if (ttl != absl::ZeroDuration() && last != request.blocks.rend()) {
    if (last->cache_ttl != absl::ZeroDuration() && last->cache_ttl != ttl) {
      root["cache_control"].Fail("the last block has a cache_control with a different ttl");
    }
    last->cache_ttl = ttl;
    ttls.push_back(ttl);
  }
  if (ttls.size() > kMaxMarkers) {
    Refuse(root, "A maximum of ", kMaxMarkers, " blocks with cache_control may be provided. Found ",
           ttls.size(), ".");
  }
  if (!std::ranges::is_sorted(ttls, std::greater())) {
    Refuse(root, "a ttl='1h' cache_control block must not come after a ttl='5m' one");
  }
}

}  // namespace steadyhand::stand_in::anthropic
