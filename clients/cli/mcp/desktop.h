#pragma once

#include <optional>
#include <string>

#include "clients/cli/mcp/backend.h"
#include "clients/cli/mcp/batch.h"
#include "clients/cli/mcp/tool.h"

namespace steadyhand::cli::mcp {

// The client's one desktop: a direct session, opened by the first call. Once that has ended, every
// call says so until `Close`. Not thread-safe.
//
// A model that gets no answer tends to try again. So no new input is sent until the client has had
// the answer to the input before.
class Desktop {
 public:
  Desktop(Backend& backend, v1::SessionSpec spec);

  absl::StatusOr<Result> Screenshot(const Call& call);
  absl::StatusOr<Result> Act(const Call& call);
  absl::StatusOr<Result> Observe(const Call& call);
  absl::StatusOr<Result> Browse(const Call& call);
  absl::StatusOr<Result> Close(const Call& call);

 private:
  struct Lease {
    std::string request_id = RequestIdOr("");
    // Empty until it is created.
    std::string name;
    bool announced = false;
    // How it has ended, if it has.
    std::string ending;
    // The newest screenshot, and the digest of the newest that the client was given.
    v1::Frame screen;
    std::string seen;
    // The newest screenshot of the browser's viewport.
    v1::Frame viewport;
    int64_t told_wait = 0;
    // Whether input has been done, and until then how far the log has been read.
    bool touched = false;
    int64_t read_through = 0;
    // The newest batch, and the `Call::stop` of the call that gave its answer.
    std::optional<Batch> batch;
    std::optional<std::stop_token> answered;
  };

  bool OwesAnswer() const;
  absl::Status Open(const Call& call);
  absl::StatusOr<Result> Look(const Call& call);
  absl::StatusOr<Result> Send(Batch batch, const Call& call);
  absl::StatusOr<Result> SendIfValid(absl::StatusOr<Batch> batch, const Call& call);
  absl::StatusOr<Result> AnswerInstead(const Call& call);
  absl::StatusOr<Result> Collect(const Call& call);
  absl::Status ExplainSilence(const absl::Status& error, const v1::Session& session) const;
  absl::Status ExplainRefusal(const absl::Status& error, const Call& call);
  void AddCommit(Result& result, const Call& call) const;
  bool WasReplaced(const Call& call);
  void NoteFrames(const v1::ActResponse& response, bool shown);
  Result Report(v1::ActResponse response, const Call& call);

  Backend& backend_;
  v1::SessionSpec spec_;
  Lease lease_;
};

}  // namespace steadyhand::cli::mcp
