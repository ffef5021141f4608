#pragma once

#include <sys/types.h>

#include <utility>

#include <absl/status/statusor.h>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::local {

// A numeric user that no account has, and that no other stack gets while this object lives.
class DesktopUser {
 public:
  static absl::StatusOr<DesktopUser> Reserve();

  uid_t id() const { return id_; }

 private:
  DesktopUser(uid_t id, UniqueFd reservation) : id_(id), reservation_(std::move(reservation)) {}

  uid_t id_;
  UniqueFd reservation_;
};

}  // namespace steadyhand::local
