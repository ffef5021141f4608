#pragma once

#include "services/planner/api/watching.h"

namespace steadyhand::planner {

// The calls that a session itself answers. Each is put in its inbox, and then waits for the event
// that names the request, so a repeat on any replica reads the same answer. Thread-safe.
class TurnDesk {
 public:
  explicit TurnDesk(const Surroundings& surroundings) : surroundings_(surroundings) {}

  absl::StatusOr<v1::ActResponse> Handle(const Caller& caller, const v1::ActRequest& request,
                                         const Audience& audience);
  absl::StatusOr<v1::PredictResponse> Handle(const Caller& caller,
                                             const v1::PredictRequest& request,
                                             const Audience& audience);
  absl::StatusOr<v1::ActResponse> Handle(const Caller& caller, const v1::SendInputRequest& request,
                                         const Audience& audience);
  absl::StatusOr<v1::Session> Handle(const Caller& caller, const v1::TakeControlsRequest& request,
                                     const Audience& audience);
  absl::StatusOr<v1::Session> Handle(const Caller& caller, const v1::ReturnControlsRequest& request,
                                     const Audience& audience);

 private:
  struct Letter;

  template <typename Request>
  absl::StatusOr<Letter> Address(const Caller& caller, const Request& request) const;
  absl::StatusOr<v1::Event> Post(const Letter& letter, const absl::Status& validity,
                                 const Audience& audience) const;
  template <typename Request>
  absl::Status StoreScreenshot(const Request& request, bool also_native, Letter& letter) const;
  absl::StatusOr<std::string> ReadBlob(const Letter& letter, const v1::BlobRef& ref) const;

  const Surroundings surroundings_;
};

}  // namespace steadyhand::planner
