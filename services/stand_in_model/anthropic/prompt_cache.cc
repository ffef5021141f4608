#include "services/stand_in_model/anthropic/prompt_cache.h"

#include <algorithm>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"

namespace steadyhand::stand_in::anthropic {
namespace {

constexpr size_t kLookBack = 20;
constexpr size_t kMaxEntries = 200'000;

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
  Position position{.key = std::string(request.model_id)};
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

}  // namespace

InputUsage PromptCache::Use(const Request& request, absl::Time now) {
  const std::vector<Position> positions = PositionsOf(request);
  std::vector<size_t> markers;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (positions[i].ttl == absl::ZeroDuration()) continue;
    if (positions[i].tokens >= request.model.min_cached_tokens) markers.push_back(i);
  }

  InputUsage usage;
  const absl::MutexLock lock(&mutex_);
  MakeRoom(now);
  for (const size_t marker : markers) {
    for (size_t back = 0; back < kLookBack && back <= marker; ++back) {
      if (!Renew(positions[marker - back].key, now)) continue;
      usage.read = std::max(usage.read, positions[marker - back].tokens);
      break;
    }
  }
  int64_t cached = usage.read;
  for (const size_t marker : markers) {
    const Position& position = positions[marker];
    if (!Renew(position.key, now)) entries_[position.key] = {now, position.ttl};
    if (position.tokens <= cached) continue;
    (position.ttl == absl::Hours(1) ? usage.written_1h : usage.written_5m) +=
        position.tokens - cached;
    cached = position.tokens;
  }
  usage.uncached = positions.empty() ? 0 : positions.back().tokens - cached;
  return usage;
}

bool PromptCache::Renew(const std::string& key, absl::Time now) {
  const auto found = entries_.find(key);
  if (found == entries_.end() || found->second.used + found->second.ttl <= now) return false;
  found->second.used = now;
  return true;
}

void PromptCache::MakeRoom(absl::Time now) {
  if (entries_.size() < kMaxEntries) return;
  std::erase_if(entries_,
                [now](const auto& entry) { return entry.second.used + entry.second.ttl <= now; });
  if (entries_.size() > kMaxEntries / 2) entries_.clear();
}

}  // namespace steadyhand::stand_in::anthropic
