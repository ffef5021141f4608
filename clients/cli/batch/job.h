#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "steadyhand/v1/routine.pb.h"
#include "steadyhand/v1/session.pb.h"

namespace steadyhand::cli::batch {

// A spec in which {{COLUMN}} stands for a row's value.
class Job {
 public:
  // `routine` is the one that the spec names, if it does. A parameter for which the spec has no
  // value gets the column of its name. INVALID_ARGUMENT: no slot, or one where no value can go.
  static absl::StatusOr<Job> Make(v1::SessionSpec spec, std::optional<v1::Routine> routine);

  // Each once, in an order that depends neither on the spec nor on their spelling.
  const std::vector<std::string>& columns() const { return columns_; }

  // `values` begins with one for each of `columns()`. Here and below they have passed `Check`.
  v1::SessionSpec Fill(const std::vector<std::string>& values) const;
  // As the planner will see it. Empty if the job has none.
  std::string BusinessKey(const std::vector<std::string>& values) const;

  // INVALID_ARGUMENT unless each value stays text, and fits where it goes.
  absl::Status Check(const std::vector<std::string>& values) const;

 private:
  struct Use {
    size_t column = 0;
    size_t times = 0;
  };

  absl::Status FindSlots();
  google::protobuf::Map<std::string, std::string> BySlot(
      const std::vector<std::string>& values) const;

  v1::SessionSpec spec_;
  std::optional<v1::Routine> routine_;
  std::vector<std::string> columns_;
  // By what stands between the braces.
  std::map<std::string, Use> slots_;
};

}  // namespace steadyhand::cli::batch
