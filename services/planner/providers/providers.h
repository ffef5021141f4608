#pragma once

#include <map>
#include <memory>
#include <string>

#include "services/planner/models/chat.h"
#include "services/planner/models/provider_table.h"

namespace steadyhand::planner {

struct Provider;

// The places where models are called. Thread-safe.
class Providers {
 public:
  // `config` has its defaults, and outlives this.
  Providers(const wire::PlannerConfig& config, const Variables& variables);
  ~Providers();

  // FAILED_PRECONDITION if no call could succeed, as without a key. Calls nobody.
  absl::Status CheckUsable(const wire::ModelInfo& model) const;
  // For one session.
  std::unique_ptr<Chat> NewChat() const;

 private:
  std::map<std::string, std::unique_ptr<Provider>> by_name_;
};

}  // namespace steadyhand::planner
