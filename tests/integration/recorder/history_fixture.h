#pragma once

#include <string>
#include <vector>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "tests/integration/recorder/fixture.h"

namespace steadyhand::testing {

// For tests of what happens to sessions after their end.
class HistoryTest : public RecorderTest {
 protected:
  static constexpr char kDoubt[] =
      "session_ended { state: SESSION_STATE_FAILED result { commit: COMMIT_IN_DOUBT "
      "failure_reason: FAILURE_REASON_DESKTOP_LOST input_sent: true } }";

  // Makes a call of `Recorder` with the request in its text form.
  template <typename Request, typename Response>
  absl::StatusOr<Response> Ask(grpc::Status (History::*method)(grpc::ClientContext*, const Request&,
                                                               Response*),
                               const std::string& request = "") {
    return recorder_.Call(method, Text<Request>(request));
  }

  void Play(const std::string& id, const std::string& spec,
            const std::vector<std::string>& events) {
    CreateAndClaim(id, spec);
    Append(id, events);
  }

  // `Creation`, with more of its first event.
  absl::Status TryCreate(const std::string& id, const std::string& spec,
                         const std::string& event = "") {
    wire::SubmitRequest request = Creation(id, spec);
    std::string& bytes = *request.mutable_create_session()->mutable_first_event();
    bytes += Text<v1::Event>(event).SerializeAsString();
    logs_[id].last_hash = Sha256Hex(bytes);
    return recorder_.Call(&Journal::Submit, request).status();
  }

  // The ids of all that match, read in pages of that size.
  Names Listed(const std::string& filter, int page_size = 0) {
    auto request = Text<v1::ListSessionsRequest>("filter {" + filter + "}");
    request.set_page_size(page_size);
    Names ids;
    do {
      const auto page = Must(recorder_.Call(&History::ListSessions, request));
      for (const v1::Session& session : page.sessions()) {
        ids.push_back(session.name().substr(session.name().find('/') + 1));
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return ids;
  }

  // The kinds of a session's ledger entries, with their actors.
  std::string LedgerOf(const std::string& id) {
    return Value(absl::StrCat("SELECT string_agg(kind || ' by ' || actor, ', ' ORDER BY sequence) ",
                              "AS value FROM report_ledger WHERE session = 'sessions/", id, "'"));
  }
};

}  // namespace steadyhand::testing
