#include <iostream>
#include <map>
#include <optional>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "clients/cli/evidence/entries.h"
#include "clients/cli/evidence/evidence.h"
#include "clients/cli/evidence/problems.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/text.h"
#include "services/lib/session/summary.h"

namespace steadyhand::cli {
namespace {

// About 200 bytes of memory each.
constexpr size_t kMaxCheckedSessions = 20'000'000;

struct Head {
  int64_t sequence = 0;
  std::string hash;
};

absl::StatusOr<Head> ParseHead(const std::string& text) {
  if (text.empty()) return Head();
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 1));
  Head head{.hash = parts.second};
  if (absl::SimpleAtoi(parts.first, &head.sequence) && head.sequence > 0 &&
      head.hash.size() == 64 &&
      head.hash.find_first_not_of("0123456789abcdef") == std::string::npos) {
    return head;
  }
  return absl::InvalidArgumentError(
      "--expect: expected SEQUENCE:HASH as an earlier check printed it, found " + Quote(text));
}

class LedgerCheck {
 public:
  LedgerCheck(const evidence::PublicKeys& keys, Head expected)
      : keys_(keys), expected_(std::move(expected)) {}

  // An end or a deletion is committed with its entry. So the list agrees with all that the ledger
  // held before it, and all that it shows is in the ledger after it.
  absl::Status Run(const Recorder& recorder) {
    LedgerReader reader(recorder, "");
    const auto add = [&](const v1::SignedEntry& stored) { return AddEntry(stored); };
    RETURN_IF_ERROR(reader.ReadOn(add));
    const int64_t before_list = head_.sequence;
    RETURN_IF_ERROR(ReadList(recorder));
    RETURN_IF_ERROR(reader.ReadOn(add));
    if (head_.sequence < expected_.sequence) {
      problems_.Add(absl::StrCat("the ledger ends at entry ", head_.sequence, ", but had reached ",
                                 expected_.sequence, ": its end was removed"));
    }
    for (const auto& [name, trace] : sessions_) Compare(name, trace, before_list);
    return absl::OkStatus();
  }

  bool PrintVerdict() const {
    if (!problems_.empty()) {
      problems_.Print("the ledger");
    } else if (head_.sequence == 0) {
      std::cout << "Verified: the ledger is empty, and no session has ended.\n";
    } else {
      std::cout << "Verified: the ledger of the tenant " << Printable(tenant_) << '\n'
                << FormatTable(
                       {{"Entries", FormatCount(head_.sequence)},
                        {"Sessions", absl::StrCat(FormatCount(sealed_), " sealed, ",
                                                  FormatCount(deleted_), " of them deleted")},
                        {"Head", absl::StrCat(head_.sequence, ":", head_.hash)}})
                << "Keep the head, and give it as --expect next time.\n";
    }
    return problems_.empty();
  }

 private:
  struct Ending {
    bool operator==(const Ending&) const = default;
    int64_t last_sequence = 0;
    v1::SessionState state = v1::SESSION_STATE_UNSPECIFIED;
  };
  // What no event says.
  struct Standing {
    bool operator==(const Standing&) const = default;
    v1::Commit resolution = v1::COMMIT_UNSPECIFIED;
    bool held = false;
    bool images_expired = false;
  };
  struct Trace {
    // The entries that say so, or 0.
    int64_t sealed_in = 0;
    int64_t deleted_in = 0;
    Ending sealed;
    std::optional<Ending> listed;
    bool listed_as_ended = false;
    int64_t changed_in = 0;
    Standing standing;
    Standing listed_standing;
  };

  absl::Status CheckRoom() const {
    if (sessions_.size() <= kMaxCheckedSessions) return absl::OkStatus();
    return absl::OutOfRangeError(
        absl::StrCat("a check covers at most ", kMaxCheckedSessions, " sessions"));
  }

  absl::Status AddEntry(const v1::SignedEntry& stored) {
    const absl::StatusOr<v1::LedgerEntry> opened =
        OpenEntry(keys_, stored.body(), stored.signature());
    // One that is not trusted is still followed, so that it does not also look like a gap.
    const v1::LedgerEntry& entry = opened.ok() ? *opened : stored.entry();
    const Head before = head_;
    head_ = {opened.ok() ? entry.sequence() : before.sequence + 1, Sha256Hex(stored.body())};
    const std::string name = absl::StrCat("entry ", head_.sequence);
    if (!opened.ok()) {
      if (!absl::IsNotFound(opened.status()) ||
          std::exchange(unknown_key_, entry.key_id()) != entry.key_id()) {
        problems_.Add(absl::StrCat(name, ": ", opened.status().message()));
      }
    } else if (head_.sequence != before.sequence + 1) {
      problems_.Add(absl::StrCat("entry ", before.sequence + 1, " was removed or moved: ", name,
                                 " is in its place"));
    } else if (entry.previous_hash() != before.hash) {
      problems_.Add(name + " was not written after the entry that is now before it");
    }
    if (head_.sequence == expected_.sequence && head_.hash != expected_.hash) {
      problems_.Add(name + " is not the one expected: the ledger was rewritten");
    }
    tenant_ = entry.tenant();
    NoteSession(entry);
    return CheckRoom();
  }

  void NoteSession(const v1::LedgerEntry& entry) {
    if (entry.session().empty()) {
      if (entry.has_legal_hold_changed()) tenant_held_ = entry.legal_hold_changed().held();
      return;
    }
    Trace& trace = sessions_[entry.session()];
    Standing& standing = trace.standing;
    if ((entry.has_session_deleted() || entry.has_images_expired()) &&
        (standing.held || tenant_held_)) {
      problems_.Add(absl::StrCat("entry ", head_.sequence, " deleted from ", entry.session(),
                                 " although a legal hold stood"));
    }
    trace.changed_in = head_.sequence;
    if (entry.has_session_resolved()) standing.resolution = entry.session_resolved().commit();
    if (entry.has_legal_hold_changed()) standing.held = entry.legal_hold_changed().held();
    standing.images_expired |= entry.has_images_expired();
    if (entry.has_session_deleted()) {
      trace.deleted_in = head_.sequence;
      ++deleted_;
    }
    if (!entry.has_session_sealed()) return;
    if (trace.sealed_in != 0) {
      problems_.Add(absl::StrCat(entry.session(), " was sealed twice, in entries ", trace.sealed_in,
                                 " and ", head_.sequence));
    }
    trace.sealed_in = head_.sequence;
    trace.sealed = {entry.session_sealed().last_sequence(), entry.session_sealed().state()};
    ++sealed_;
  }

  absl::Status ReadList(const Recorder& recorder) {
    v1::ListSessionsRequest request;
    request.set_page_size(1000);
    do {
      ASSIGN_OR_RETURN(const auto page, recorder.Call(&Recorder::Stub::ListSessions, request));
      for (const v1::Session& session : page.sessions()) {
        Trace& trace = sessions_[session.name()];
        trace.listed = {session.last_sequence(), session.state()};
        trace.listed_as_ended = HasEnded(session);
        trace.listed_standing = {session.resolution().commit(), session.legal_hold(),
                                 session.images_expired()};
      }
      RETURN_IF_ERROR(CheckRoom());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  void Compare(const std::string& name, const Trace& trace, int64_t before_list) {
    const auto preceded_list = [&](int64_t entry) { return entry != 0 && entry <= before_list; };
    if (!trace.listed) {
      if (!preceded_list(trace.sealed_in) || trace.deleted_in != 0) return;
      problems_.Add(absl::StrCat(name, " is missing: entry ", trace.sealed_in,
                                 " sealed it, and none says that it was deleted"));
    } else if (preceded_list(trace.deleted_in)) {
      problems_.Add(
          absl::StrCat(name, " is listed, although entry ", trace.deleted_in, " deleted it"));
    } else if (trace.listed_as_ended && trace.sealed_in == 0) {
      problems_.Add(name + " has ended, but no entry sealed it");
    } else if ((trace.listed_as_ended || preceded_list(trace.sealed_in)) &&
               trace.listed != trace.sealed) {
      problems_.Add(absl::StrCat(name, " is listed with another state or length than entry ",
                                 trace.sealed_in, " sealed"));
    } else if (trace.changed_in <= before_list && trace.listed_standing != trace.standing) {
      problems_.Add(name +
                    " is listed with another resolution, hold or expiry than the ledger has");
    }
  }

  const evidence::PublicKeys& keys_;
  const Head expected_;
  Head head_;
  std::string tenant_;
  bool tenant_held_ = false;
  // The last one that was reported.
  std::optional<std::string> unknown_key_;
  std::map<std::string, Trace> sessions_;
  int64_t sealed_ = 0;
  int64_t deleted_ = 0;
  Problems problems_;
};

}  // namespace

absl::StatusOr<ExitCode> CheckLedger(const EvidenceOptions& options) {
  ASSIGN_OR_RETURN(const evidence::PublicKeys keys, ReadPublicKeys(options.public_key_files));
  ASSIGN_OR_RETURN(const Head expected, ParseHead(options.expected_entry));
  if (options.history.local && options.history.location.dir.empty()) {
    return absl::InvalidArgumentError(
        "each local stack has a ledger and a key of its own: name one with --dir");
  }
  LedgerCheck check(keys, expected);
  RETURN_IF_ERROR(
      ForEachRecorder(options.history, [&](const Recorder& recorder) -> absl::StatusOr<bool> {
        RETURN_IF_ERROR(check.Run(recorder));
        return true;
      }));
  return check.PrintVerdict() ? ExitCode::kSucceeded : ExitCode::kFailed;
}

}  // namespace steadyhand::cli
