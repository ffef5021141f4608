#include "services/planner/providers/providers.h"

#include <array>

#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "services/lib/session/blobs.h"
#include "services/planner/dialects/request_encoder.h"
#include "services/planner/providers/exchange.h"
#include "services/planner/providers/request_record.h"

namespace steadyhand::planner {
namespace {

class SessionChat : public Chat {
 public:
  explicit SessionChat(const std::map<std::string, std::unique_ptr<Provider>>& providers)
      : providers_(providers) {}

  absl::StatusOr<Answer> Ask(const Question& question, const std::stop_token& stop) override {
    const v1::ConversationStarted& start = question.conversation.start;
    Memory& memory = memories_.at(start.verifies() ? 1 : 0);
    if (memory.conversation != start.conversation()) memory = {start.conversation()};
    ASSIGN_OR_RETURN(const EncodedRequest request, memory.encoder.Encode(question));
    Exchanged exchanged =
        Exchange(*providers_.at(question.model.provider()), question, request, stop);

    v1::ModelCall call;
    call.set_model(question.model.id());
    call.set_effort(question.settings.effort());
    call.set_thinking(question.settings.thinking());
    call.set_summarizes(question.summarizes);
    if (!exchanged.url.empty()) {
      *call.mutable_request() =
          exchanged.answer.blobs
              .emplace_back(memory.recorder.Store(exchanged.url, request,
                                                  question.conversation.last_request_sha256))
              .ref();
    }
    std::visit([&](auto& event) { *event.mutable_call() = call; }, exchanged.answer.event);
    return std::move(exchanged.answer);
  }

 private:
  struct Memory {
    int conversation = 0;
    RequestEncoder encoder;
    RequestRecorder recorder;
  };

  const std::map<std::string, std::unique_ptr<Provider>>& providers_;
  // Of the conversation that acts, and of the one that verifies.
  std::array<Memory, 2> memories_;
};

}  // namespace

Providers::Providers(const wire::PlannerConfig& config, const Variables& variables) {
  for (const wire::ProviderConfig& provider : config.providers()) {
    by_name_[provider.name()] = std::make_unique<Provider>(provider, config.timers(), variables);
  }
}

Providers::~Providers() = default;

absl::Status Providers::CheckUsable(const wire::ModelInfo& model) const {
  absl::Status status = by_name_.at(model.provider())->endpoint.Check();
  if (status.ok()) return status;
  return WithReason(absl::FailedPreconditionError(status.message()), reasons::kModelKeyMissing);
}

std::unique_ptr<Chat> Providers::NewChat() const { return std::make_unique<SessionChat>(by_name_); }

}  // namespace steadyhand::planner
