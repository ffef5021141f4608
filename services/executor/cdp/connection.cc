#include "services/executor/cdp/connection.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"

namespace steadyhand::cdp {
namespace {

// Parsing and copying JSON recurse, a value takes far more memory than its text, and each member of
// an object is compared with all before it.
constexpr size_t kMostLevels = 400;
constexpr int kMostValues = 3'000'000;
constexpr int kMostMembers = 2'000;

bool IsWithinLimits(absl::string_view json) {
  // Of each object or array that is open. An array has none.
  std::vector<int> members;
  int values = 0;
  bool in_string = false;
  for (size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (in_string) {
      in_string = c != '"';
      if (c == '\\') ++at;
      continue;
    }
    in_string = c == '"';
    if (c == '{' || c == '[') members.push_back(0);
    if (members.empty() || members.size() > kMostLevels) return false;
    if (c == ':' && ++members.back() > kMostMembers) return false;
    if ((c == ',' || c == '{' || c == '[') && ++values > kMostValues) return false;
    if ((c == '}' || c == ']') && members.size() > 1) members.pop_back();
  }
  return true;
}

Json ParseMessage(absl::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (!IsWithinLimits(text)) return {};
  Json message = Json::parse(text.begin(), text.end(), nullptr, /*allow_exceptions=*/false);
  // A page's strings can hold half of a surrogate pair.
  if (message.is_discarded()) message = Json::parse(MendJson(text), nullptr, false);
  if (!message.is_object()) message = nullptr;
  return message;
}

}  // namespace

Connection::Connection(std::unique_ptr<Transport> transport,
                       std::function<void(const Event&)> on_event)
    : transport_(std::move(transport)),
      on_event_(std::move(on_event)),
      alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void Connection::Close(absl::string_view cause) {
  status_.Update(absl::UnavailableError(absl::StrCat("The browser is gone: ", cause, ".")));
}

void Connection::Post(const std::string& session, const char* method, Json params) {
  if (!status_.ok()) return;
  Json command = {{"id", ++last_id_}, {"method", method}};
  if (!params.is_null()) command["params"] = std::move(params);
  if (!session.empty()) command["sessionId"] = session;
  const absl::Status sent =
      transport_->Send(command.dump(-1, ' ', false, Json::error_handler_t::replace));
  if (!sent.ok()) Close(sent.message());
}

absl::StatusOr<Json> Connection::Call(const std::string& session, const char* method, Json params,
                                      const Patience& patience) {
  Post(session, method, std::move(params));
  awaited_id_ = last_id_;
  answer_.reset();
  RETURN_IF_ERROR(Await([&] { return answer_.has_value(); }, patience));
  return *std::exchange(answer_, std::nullopt);
}

absl::Status Connection::Await(absl::FunctionRef<bool()> done, const Patience& patience) {
  const absl::Time deadline = SteadyNow() + patience.timeout;
  const std::stop_callback wake(patience.stop, [this] { eventfd_write(alarm_.get(), 1); });
  while (!done()) {
    RETURN_IF_ERROR(status_);
    if (patience.obstacle) RETURN_IF_ERROR(patience.obstacle());
    if (patience.stop.stop_requested()) return absl::CancelledError("The action was stopped.");
    const absl::Duration left = deadline - SteadyNow();
    if (left <= absl::ZeroDuration()) {
      return absl::DeadlineExceededError(absl::StrCat("The browser did not answer within ",
                                                      absl::FormatDuration(patience.timeout), "."));
    }
    std::array<pollfd, 2> ready = {
        {{.fd = transport_->incoming(), .events = POLLIN}, {.fd = alarm_.get(), .events = POLLIN}}};
    const timespec limit = absl::ToTimespec(std::min(left, absl::Hours(1)));
    if (ppoll(ready.data(), ready.size(), &limit, nullptr) <= 0) continue;
    if (ready[0].revents != 0) Receive();
    eventfd_t rings = 0;
    if (ready[1].revents != 0) eventfd_read(alarm_.get(), &rings);
  }
  return absl::OkStatus();
}

void Connection::Receive() {
  std::array<char, 128 << 10> buffer;
  const ssize_t count = recv(transport_->incoming(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  if (count <= 0) return Close("it has ended");
  for (absl::string_view rest(buffer.data(), count); !rest.empty();) {
    const absl::string_view piece = rest.substr(0, rest.find('\0'));
    dropping_ = dropping_ || partial_.size() + piece.size() > kMaxMessageBytes;
    if (!dropping_) partial_.append(piece.data(), piece.size());
    if (piece.size() == rest.size()) return;
    rest.remove_prefix(piece.size() + 1);
    Dispatch(std::exchange(partial_, {}));
    dropping_ = false;
  }
}

void Connection::Dispatch(absl::string_view text) {
  Json message = dropping_ ? Json() : ParseMessage(text);
  if (message.is_null()) {
    if (absl::StartsWith(text, absl::StrCat(R"({"id":)", awaited_id_, ","))) {
      answer_.emplace(absl::ResourceExhaustedError(
          "The browser's answer has over 64 MiB, 3 million values, 400 levels, or 2,000 members in "
          "one object. Ask for less."));
    }
  } else if (!message.contains("id")) {
    on_event_({TextMember(message, "sessionId"), TextMember(message, "method"),
               Member(message, "params")});
  } else if (IntMember(message, "id") != awaited_id_) {
    return;
  } else if (message.contains("error")) {
    answer_.emplace(absl::AbortedError(absl::StrCat(
        "The browser says: ", Abbreviate(TextMember(message["error"], "message"), 500), ".")));
  } else {
    answer_.emplace(absl::in_place, std::move(message["result"]));
  }
}

}  // namespace steadyhand::cdp
