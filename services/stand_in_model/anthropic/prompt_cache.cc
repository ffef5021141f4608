#include "services/stand_in_model/anthropic/prompt_cache.h"

#include <algorithm>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr size_t kLookBack = 20;

// A place at which a prefix can end.
struct Position {
  std::string key;
  // Of the whole prefix.
  int64_t tokens = 0;
  absl::Duration ttl;
};

// The settings whose change invalidates the cache from this block on.
std::string SettingsFor(const Block& block, const Request& request) {
  if (block.role == "tools") return "";
  if (block.role == "prompt") return std::string(request.speed);
  return absl::StrCat(request.speed, request.tool_choice, request.thinking, request.effort,
                      request.images > 0 ? "images" : "");
}

std::vector<Position> PositionsOf(const Request& request) {
  std::vector<Position> positions;
  Position position{.key = absl::StrCat(static_cast<int>(request.platform), request.model_id)};
  absl::string_view last_type;
  for (const Block& block : request.blocks) {
    if (block.canonical.empty()) continue;
    position.key = Sha256Hex(absl::StrCat(position.key, SettingsFor(block, request), block.role,
                                          block.canonical, block.input));
    position.tokens += block.tokens;
    position.ttl = block.cache_ttl;
    if (block.type == last_type && IsAnyOf(block.type, {"tool_use", "tool_result"})) {
      position.ttl = std::max(position.ttl, positions.back().ttl);
      positions.pop_back();
    }
    positions.push_back(position);
    last_type = block.type;
  }
  return positions;
}

bool IsMarked(const Position& position, const Request& request) {
  return position.ttl != absl::ZeroDuration() && position.tokens >= request.model.min_cached_tokens;
}

int64_t ReadPrefix(PrefixStore& cache, const std::vector<Position>& positions,
                   const Request& request, absl::Time now) {
  int64_t read = 0;
  for (size_t marker = 0; marker < positions.size(); ++marker) {
    if (!IsMarked(positions[marker], request)) continue;
    for (size_t back = 0; back < kLookBack && back <= marker; ++back) {
      if (!cache.Renew(positions[marker - back].key, now)) continue;
      read = std::max(read, positions[marker - back].tokens);
      break;
    }
  }
  return read;
}

}  // namespace

InputUsage UseCache(PrefixStore& cache, const Request& request, absl::Time now) {
  const std::vector<Position> positions = PositionsOf(request);
  InputUsage usage{.read = ReadPrefix(cache, positions, request, now)};
  int64_t cached = usage.read;
  for (const Position& position : positions) {
    if (!IsMarked(position, request)) continue;
    if (!cache.Renew(position.key, now)) cache.Add(position.key, now, position.ttl);
    if (position.tokens <= cached) continue;
    (position.ttl == absl::Hours(1) ? usage.written_1h : usage.written_5m) +=
        position.tokens - cached;
    cached = position.tokens;
  }
  usage.uncached = positions.empty() ? 0 : positions.back().tokens - cached;
  return usage;
}

int64_t TokensBeyondCache(PrefixStore& cache, const Request& request, absl::Time now) {
  const std::vector<Position> positions = PositionsOf(request);
  return positions.empty() ? 0
                           : positions.back().tokens - ReadPrefix(cache, positions, request, now);
}

}  // namespace steadyhand::stand_in::anthropic
