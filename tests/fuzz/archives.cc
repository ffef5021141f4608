// An evidence archive. The input is read as a tar file, and as members "NAME=BYTES|" to put into
// one.

#include <absl/strings/str_cat.h>

#include "clients/cli/evidence/chain.h"
#include "clients/cli/evidence/entries.h"
#include "services/lib/base/crypto.h"
#include "services/lib/evidence/format.h"
#include "services/recorder/export/tar_writer.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

absl::StatusOr<cli::Contents> PackAndRead(const Members& members) {
  std::string tar;
  const auto keep = [&](absl::string_view piece) {
    absl::StrAppend(&tar, piece);
    return absl::OkStatus();
  };
  recorder::TarWriter writer(keep, absl::UnixEpoch());
  for (const auto& [name, bytes] : members) {
    if (!writer.Add(name, bytes).ok()) return absl::InvalidArgumentError("tar has no such name");
  }
  RequireOk(writer.Finish());
  return cli::ReadContents(MemoryFile(tar).fd());
}

// The members have replaced some of three sealed events, or been added to them.
void CheckTampering(const Members& changes) {
  std::map<std::string, std::string> sealed;
  v1::SessionSealed seal;
  while (seal.last_sequence() < 3) {
    v1::Event event;
    event.set_sequence(seal.last_sequence() + 1);
    event.set_previous_hash(seal.last_hash());
    seal.set_last_sequence(event.sequence());
    seal.set_last_hash(
        Sha256Hex(sealed[evidence::EventMember(event.sequence())] = event.SerializeAsString()));
  }
  std::map<std::string, std::string> members = sealed;
  for (const auto& [name, bytes] : changes) members[name] = bytes;
  auto contents = PackAndRead({members.begin(), members.end()});
  if (!Accepted(contents)) return;
  const bool intact =
      contents->events.size() == sealed.size() && std::ranges::includes(members, sealed);
  const absl::Status verdict =
      cli::CheckChain(*contents, seal, contents->kept[evidence::kEventDigestsMember]);
  Require(Accepted(verdict) == intact, "exactly the sealed events pass", verdict.message());
}

}  // namespace

void FuzzArchives(absl::string_view input) {
  // What libarchive says of a damaged file may quote it, and is made printable where it is shown.
  const absl::Status read = cli::ReadContents(MemoryFile(input).fd()).status();
  Require(read.ok() || absl::IsDataLoss(read), "a damaged archive is data loss", read.message());

  Members members;
  while (!input.empty() && members.size() < 8) {
    // A C string ends at a NUL, so tar would not get the whole name.
    std::string name = Take(input, '=').c_str();
    members.emplace_back(std::move(name), Take(input, '|'));
  }
  CheckTampering(members);

  for (const auto& [signature, body] : members) {
    Require(!Accepted(cli::OpenEntry({}, body, signature)), "no entry passes without a key");
    if (v1::LedgerEntry entry; entry.ParseFromString(body)) {
      const std::string line = cli::DescribeEntry(entry) + cli::FormatUtc(entry.time());
      Require(line.find_first_of("\x1b\r\n") == line.npos, "an entry is told in a line", line);
    }
  }
}

}  // namespace steadyhand::fuzz
