#pragma once

#include <set>

#include "services/stand_in_model/provider/responder.h"

// What OpenAI's own API and the servers that imitate it have in common.
namespace steadyhand::stand_in::openai {

// The key, the request id and the rate headers.
class BearerResponder : public Responder {
 public:
  explicit BearerResponder(const Context& context) : context_(context) {}

  absl::Status Authenticate() const override;
  Headers UsualHeaders(const Allowances& allowances) const override;

 protected:
  const Context& context() const { return context_; }

 private:
  const Context context_;
};

// Checks the name, which must not be among `names` and joins them, and the schema.
void ReadFunction(const Node& function, std::set<absl::string_view>& names);

}  // namespace steadyhand::stand_in::openai
