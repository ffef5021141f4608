#include <fcntl.h>

#include <cerrno>
#include <cstring>
#include <iostream>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "clients/cli/describe.h"
#include "clients/cli/evidence/chain.h"
#include "clients/cli/evidence/contents.h"
#include "clients/cli/evidence/entries.h"
#include "clients/cli/evidence/evidence.h"
#include "clients/cli/evidence/problems.h"
#include "services/lib/base/text.h"
#include "services/lib/base/unique_fd.h"
#include "services/lib/evidence/format.h"
#include "services/lib/json/json.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kMaxManifestBytes = 4 << 20;

struct Manifest {
  std::string tenant;
  std::string session;
  std::map<std::string, std::string> files;
};

class ArchiveCheck {
 public:
  ArchiveCheck(const evidence::PublicKeys& keys, const Contents& contents)
      : keys_(keys), contents_(contents) {}

  // What is wrong with the events comes first.
  Problems Run() {
    const absl::StatusOr<Manifest> manifest = OpenManifest();
    const absl::Status ledger = OpenLedger();
    if (const v1::LedgerEntry* seal = Newest(v1::LedgerEntry::kSessionSealed)) {
      const absl::Status chain = CheckChain(contents_, seal->session_sealed(), Exported(manifest));
      if (!chain.ok()) problems_.Add(chain.message());
      if (chain.ok() && ledger.ok()) CheckBlobs();
    }
    if (!ledger.ok()) problems_.Add(ledger.message());
    if (!manifest.ok()) problems_.Add(manifest.status().message());
    if (manifest.ok()) CheckAgainst(*manifest);
    return problems_;
  }

  // For an archive without problems.
  std::string Summary() const {
    v1::Session session;
    Apply(session, contents_.first_event);
    Apply(session, contents_.last_event);
    const v1::LedgerEntry& seal = *Newest(v1::LedgerEntry::kSessionSealed);
    std::string outcome = DescribeState(session);
    if (const v1::Commit commit = session.result().commit(); commit != v1::COMMIT_UNSPECIFIED) {
      absl::StrAppend(&outcome, ", ", EnumWords(v1::Commit_Name(commit), "COMMIT_"));
    }
    std::vector<std::vector<std::string>> rows = {{"Session", OneLine(seal.session(), 200)},
                                                  {"Tenant", OneLine(seal.tenant(), 200)},
                                                  {"Asked by", OneLine(session.creator(), 200)},
                                                  {"Outcome", outcome},
                                                  {"Sealed", FormatUtc(seal.time())}};
    const auto when_and_who = [](const v1::LedgerEntry& entry) {
      return FormatUtc(entry.time()) + " by " + OneLine(entry.actor(), 200);
    };
    if (const auto* entry = Newest(v1::LedgerEntry::kSessionResolved)) {
      rows.push_back({"Review", when_and_who(*entry) + ", " + DescribeEntry(*entry)});
    }
    if (const auto* entry = Newest(v1::LedgerEntry::kImagesExpired)) {
      rows.push_back({"Images", absl::StrCat("gone since ", FormatUtc(entry->time()), ": ",
                                             gone_images_, " expired, and their digests remain")});
    }
    rows.push_back({"Exported", when_and_who(entries_.back())});
    rows.push_back(
        {"Contents", absl::StrCat(contents_.events.size(), " events, ", contents_.blobs.size(),
                                  " blobs, ", entries_.size(), " ledger entries")});
    rows.push_back({"Signed by", absl::StrJoin(key_ids_, ", ")});
    return FormatTable(rows);
  }

 private:
  absl::StatusOr<std::string> Kept(const std::string& name) const {
    const auto found = contents_.kept.find(name);
    if (found == contents_.kept.end()) return absl::DataLossError(name + " is missing");
    return found->second;
  }

  const v1::LedgerEntry* Newest(v1::LedgerEntry::KindCase kind) const {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
      if (entry->kind_case() == kind) return &*entry;
    }
    return nullptr;
  }

  absl::StatusOr<Manifest> OpenManifest() {
    const std::string name = evidence::kManifestMember;
    ASSIGN_OR_RETURN(const std::string text, Kept(name));
    ASSIGN_OR_RETURN(const std::string signature, Kept(evidence::kManifestSignatureMember));
    if (text.size() > kMaxManifestBytes) {
      return absl::DataLossError(absl::StrCat(name, " exceeds ", kMaxManifestBytes, " bytes"));
    }
    const absl::StatusOr<Json> json = ParseObject(text);
    if (!json.ok()) return Annotate(json.status(), name);
    const std::string key_id = TextMember(*json, "keyId");
    RETURN_IF_ERROR(
        Annotate(keys_.Verify(key_id, evidence::kManifestPurpose, text, signature), name));
    if (CountMember(*json, "format") != evidence::kFormatVersion) {
      return absl::DataLossError(name + " is of a format that needs a newer steadyhand");
    }
    key_ids_.insert(key_id);
    Manifest manifest{TextMember(*json, "tenant"), TextMember(*json, "session")};
    for (const auto& file : Member(*json, "files").items()) {
      manifest.files[file.key()] = file.value().is_string() ? file.value().get<std::string>() : "";
    }
    return manifest;
  }

  // Keeps the entries up to the first that is wrong.
  absl::Status OpenLedger() {
    for (int64_t place = 1; contents_.kept.contains(evidence::EntryMember(place)); ++place) {
      const std::string name = evidence::EntryMember(place);
      ASSIGN_OR_RETURN(const std::string signature, Kept(evidence::EntrySignatureMember(place)));
      const absl::StatusOr<v1::LedgerEntry> entry =
          OpenEntry(keys_, contents_.kept.at(name), signature);
      if (!entry.ok()) return Annotate(entry.status(), name);
      if (!entries_.empty() && entry->sequence() <= entries_.back().sequence()) {
        return absl::DataLossError(name + " is older than the entry before it");
      }
      if (entry->has_session_sealed() && Newest(v1::LedgerEntry::kSessionSealed) != nullptr) {
        return absl::DataLossError(name + " is a second seal: the log was reopened after its end");
      }
      key_ids_.insert(entry->key_id());
      entries_.push_back(*entry);
    }
    if (Newest(v1::LedgerEntry::kSessionSealed) == nullptr) {
      return absl::DataLossError(
          "the session's seal is missing, so nothing vouches for its events");
    }
    if (entries_.back().has_session_exported()) return absl::OkStatus();
    return absl::DataLossError("the ledger entry of this export is missing");
  }

  std::string Exported(const absl::StatusOr<Manifest>& manifest) const {
    const std::string name = evidence::kEventDigestsMember;
    const bool as_signed = manifest.ok() && manifest->files.contains(name) &&
                           contents_.files.contains(name) &&
                           manifest->files.at(name) == contents_.files.at(name);
    return as_signed ? contents_.kept.at(name) : "";
  }

  void CheckBlobs() {
    const bool expired = Newest(v1::LedgerEntry::kImagesExpired) != nullptr;
    std::multimap<int64_t, std::string> by_event;
    for (const auto& [sha256, named] : contents_.named_blobs) {
      const auto found = contents_.blobs.find(sha256);
      const bool removed = found == contents_.blobs.end();
      if (removed && named.only_image && expired) {
        ++gone_images_;
      } else if (removed || found->second != sha256) {
        by_event.emplace(
            named.first_event,
            absl::StrCat(evidence::BlobMember(sha256), ", which event ", named.first_event,
                         " names, was ", removed ? "removed" : "changed"));
      }
    }
    for (const auto& [event, problem] : by_event) problems_.Add(problem);
    for (const auto& [sha256, digest] : contents_.blobs) {
      if (contents_.named_blobs.contains(sha256)) continue;
      problems_.Add(Quote(evidence::BlobMember(sha256)) + " was added: no event names it");
    }
  }

  void CheckAgainst(const Manifest& manifest) {
    for (const v1::LedgerEntry& entry : entries_) {
      if (entry.session() == manifest.session && entry.tenant() == manifest.tenant) continue;
      problems_.Add(absl::StrCat("ledger entry ", entry.sequence(), " is about ", entry.session(),
                                 " of ", entry.tenant(), ", but the manifest about ",
                                 manifest.session, " of ", manifest.tenant));
    }
    for (const auto& [name, digest] : manifest.files) {
      const auto found = contents_.files.find(name);
      if (found == contents_.files.end()) {
        problems_.Add(name + " was removed");
      } else if (found->second != digest) {
        problems_.Add(name + " was changed");
      }
    }
    for (const auto& [name, digest] : contents_.files) {
      if (!manifest.files.contains(name) && name != evidence::kManifestMember &&
          name != evidence::kManifestSignatureMember) {
        problems_.Add(Quote(name) + " was added: the manifest does not list it");
      }
    }
  }

  const evidence::PublicKeys& keys_;
  const Contents& contents_;
  std::vector<v1::LedgerEntry> entries_;
  std::set<std::string> key_ids_;
  int64_t gone_images_ = 0;
  Problems problems_;
};

}  // namespace

absl::StatusOr<ExitCode> VerifyArchive(const EvidenceOptions& options) {
  ASSIGN_OR_RETURN(const evidence::PublicKeys keys, ReadPublicKeys(options.public_key_files));
  const UniqueFd file(open(options.archive.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read ", options.archive, ": ", std::strerror(errno)));
  }
  const absl::StatusOr<Contents> contents = ReadContents(file.get());
  Problems problems;
  if (contents.ok()) {
    ArchiveCheck check(keys, *contents);
    problems = check.Run();
    if (problems.empty()) {
      std::cout << "Verified: " << Printable(options.archive) << '\n' << check.Summary();
      return ExitCode::kSucceeded;
    }
  } else {
    problems.Add(contents.status().message());
  }
  problems.Print(options.archive);
  return ExitCode::kFailed;
}

}  // namespace steadyhand::cli
