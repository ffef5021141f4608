#pragma once

#include <string>

#include "clients/cli/files.h"
#include "clients/cli/long_call.h"
#include "clients/cli/turn_options.h"

namespace steadyhand::cli {

// One command's call to a session. While it waits, standard error says what for.
class Turn {
 public:
  // Finds the session, so that an error up to here means that nothing was sent.
  static absl::StatusOr<Turn> Begin(const TurnOptions& options);

  // Gives the request the session's name and one id, and sends it until it is answered. If it may
  // have arrived and is not, the error has the reason `kUnanswered` and names the id.
  template <typename Method, typename Request>
  auto Take(Method method, Request request, const std::stop_token& stop) const {
    request.set_name(name_);
    request.set_request_id(request_id_);
    auto answer = LongCall(planner_, method, request, Waiting(stop));
    if (!answer.ok()) answer = Explain(answer.status());
    return answer;
  }

  // Puts the caller's own screenshot into the request, or uploads it if it is too large for that.
  template <typename Request>
  absl::Status Attach(std::string picture, Request& request, const std::stop_token& stop) const {
    // Leaves room in a request for its words.
    constexpr size_t kMostInlineBytes = 3 << 20;
    if (picture.size() <= kMostInlineBytes) {
      request.set_screenshot(std::move(picture));
    } else {
      ASSIGN_OR_RETURN(*request.mutable_uploaded_screenshot(),
                       UploadBytes(planner_, picture, stop));
    }
    return absl::OkStatus();
  }

 private:
  Turn(const TurnOptions& options, const Target& target, std::string name);

  LongCallOptions Waiting(const std::stop_token& stop) const;
  absl::Status Explain(const absl::Status& error) const;

  TurnOptions options_;
  Planner planner_;
  std::string name_;
  std::string request_id_;
};

}  // namespace steadyhand::cli
