#include "clients/cli/evidence/chain.h"

#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/evidence/format.h"

namespace steadyhand::cli {
namespace {

// Whether one digest is a damaged copy of the other. Those of different bytes have about one digit
// in 16 in common.
bool Resembles(const std::string& one, const std::string& other) {
  size_t same = 0;
  for (size_t i = 0; i < std::min(one.size(), other.size()); ++i) same += one[i] == other[i];
  return same > one.size() / 2;
}

// Walks back from the seal, since each event that is found fixes the hash of the one before. Past a
// damaged one it goes on with the best guess, to find any earlier damage.
class ChainWalk {
 public:
  ChainWalk(const Contents& contents, absl::string_view exported) : events_(contents.events) {
    for (const auto& [place, event] : events_) places_.emplace(event.hash, place);
    for (const absl::string_view line : absl::StrSplit(exported, '\n', absl::SkipEmpty())) {
      const std::pair<std::string, std::string> parts = absl::StrSplit(line, "  ");
      exported_[parts.second] = parts.first;
    }
  }

  absl::Status Check(const v1::SessionSealed& seal) {
    std::string first;
    std::string caveat;
    std::string wanted = seal.last_hash();
    for (int64_t sequence = seal.last_sequence(); sequence > 0; --sequence) {
      const std::string name = absl::StrCat("event ", sequence);
      if (const int64_t place = Find(sequence, wanted)) {
        if (place != sequence) first = name + " was moved to " + evidence::EventMember(place);
        used_.insert(place);
        wanted = events_.at(place).previous_hash;
        continue;
      }
      const bool removed = !events_.contains(sequence) || used_.contains(sequence);
      first = name + (removed ? " was removed" : " was changed");
      if (Exported(sequence) == wanted && !Exported(sequence - 1).empty()) {
        wanted = Exported(sequence - 1);
        continue;
      }
      wanted = GuessBefore(sequence, removed);
      if (caveat.empty() && sequence > 1) {
        caveat = absl::StrCat(". The seal no longer covers anything before event ", sequence,
                              ", so earlier events may have been rewritten to fit");
      }
    }
    if (!first.empty()) return absl::DataLossError(first + caveat);
    const auto extra = events_.upper_bound(seal.last_sequence());
    if (extra == events_.end()) return absl::OkStatus();
    return absl::DataLossError(absl::StrCat("event ", extra->first, " was added: the log was ",
                                            "sealed at event ", seal.last_sequence()));
  }

 private:
  // The number of the member with that hash, or 0.
  int64_t Find(int64_t sequence, const std::string& hash) const {
    const auto own = events_.find(sequence);
    if (own != events_.end() && own->second.hash == hash) return sequence;
    const auto other = places_.find(hash);
    return other == places_.end() ? 0 : other->second;
  }

  std::string Exported(int64_t sequence) const {
    const auto found = exported_.find(evidence::EventMember(sequence));
    return found == exported_.end() ? "" : found->second;
  }

  // The hash that the event before a damaged one should have.
  std::string GuessBefore(int64_t sequence, bool removed) const {
    const auto before = events_.find(sequence - 1);
    std::string present = before == events_.end() ? "" : before->second.hash;
    if (removed) return used_.contains(sequence - 1) ? "" : present;
    const Contents::Event& changed = events_.at(sequence);
    const bool link_survived = changed.sequence == sequence && changed.previous_hash.size() == 64 &&
                               !Resembles(changed.previous_hash, present);
    return link_survived ? changed.previous_hash : present;
  }

  const std::map<int64_t, Contents::Event>& events_;
  // By hash.
  std::map<std::string, int64_t> places_;
  // Hashes, by member.
  std::map<std::string, std::string> exported_;
  // The members that hold an event that was looked for.
  std::set<int64_t> used_;
};

}  // namespace

absl::Status CheckChain(const Contents& contents, const v1::SessionSealed& seal,
                        absl::string_view exported) {
  return ChainWalk(contents, exported).Check(seal);
}

}  // namespace steadyhand::cli
