#include "services/stand_in_model/anthropic/signatures.h"

#include <optional>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/crypto.h"

namespace steadyhand::stand_in::anthropic {
namespace {

// No secret: it only tells the stand-in's signatures from damaged ones.
constexpr absl::string_view kKey = "steadyhand stand-in model";
constexpr size_t kDigestLength = 16;
constexpr absl::string_view kInvalid = ": Invalid `signature` in `thinking` block.";

std::string Digest(absl::string_view bytes) { return Sha256Hex(bytes).substr(0, kDigestLength); }

struct Record {
  std::string prefix;
  std::string previous;
  std::string thinking;
};

std::string Seal(const Record& record) {
  const std::string fields = absl::StrCat(record.prefix, record.previous, record.thinking);
  return fields + Digest(absl::StrCat(kKey, fields));
}

std::optional<Record> Unseal(absl::string_view signature) {
  if (signature.size() != 4 * kDigestLength) return std::nullopt;
  const std::vector<std::string> fields = absl::StrSplit(signature, absl::ByLength(kDigestLength));
  Record record{fields[0], fields[1], fields[2]};
  if (Seal(record) != signature) return std::nullopt;
  return record;
}

bool InLatestReply(const Request& request, const Block& block) {
  for (auto message = request.messages.rbegin(); message != request.messages.rend(); ++message) {
    if (message->role == "assistant") return &block >= request.blocks.data() + message->begin;
  }
  return false;
}

}  // namespace

absl::StatusOr<Binding> CheckSignatures(Request& request) {
  const std::string nothing = Digest("");
  Binding binding{.prefix = nothing, .previous = nothing};
  for (Block& block : request.blocks) {
    if (!block.IsThinking()) {
      binding.prefix = Digest(absl::StrCat(binding.prefix, block.role, block.canonical));
    }
    if (block.type != "thinking") continue;
    const std::optional<Record> record = Unseal(block.signature);
    const bool modified = record && record->thinking != Digest(block.text);
    if (modified && InLatestReply(request, block)) {
      return absl::InvalidArgumentError(
          block.path +
          ": `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be "
          "modified.");
    }
    if (!record || modified) return absl::InvalidArgumentError(absl::StrCat(block.path, kInvalid));
    // The oldest blocks may be left out, so the first one that is sent may follow any other.
    const bool in_place = record->prefix == binding.prefix &&
                          (binding.previous == nothing || record->previous == binding.previous);
    if (in_place || !request.model.Has(kChecksPrefix)) {
      binding.previous = Digest(block.signature);
    } else if (request.drops_stale_thinking) {
      binding.dropped.push_back(block.path);
      block.canonical.clear();
      block.tokens = 0;
    } else {
      return absl::InvalidArgumentError(StaleSignatureMessage(block.path));
    }
  }
  return binding;
}

std::string Sign(const Binding& binding, absl::string_view thinking) {
  return Seal({binding.prefix, binding.previous, Digest(thinking)});
}

std::string StaleSignatureMessage(absl::string_view path) {
  return absl::StrCat(path, kInvalid,
                      " The block is bound to a different conversation. Remove the block, or set "
                      "`thinking.block_binding.prefix_mismatch_behavior` to \"drop_block\".");
}

}  // namespace steadyhand::stand_in::anthropic
