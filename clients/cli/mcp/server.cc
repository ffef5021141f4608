#include "clients/cli/mcp/server.h"

#include <algorithm>
#include <array>
#include <mutex>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"
#include "services/lib/json/parse.h"

namespace steadyhand::cli::mcp {
namespace {

constexpr char kModernRevision[] = "2026-07-28";
// Newest first.
constexpr std::array kLegacyRevisions = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
constexpr char kRevisionKey[] = "io.modelcontextprotocol/protocolVersion";
constexpr char kCapabilitiesKey[] = "io.modelcontextprotocol/clientCapabilities";
constexpr char kServerKey[] = "io.modelcontextprotocol/serverInfo";

constexpr int kParseError = -32700;
constexpr int kInvalidRequest = -32600;
constexpr int kUnknownMethod = -32601;
constexpr int kInvalidParams = -32602;
constexpr int kUnsupportedRevision = -32022;

constexpr size_t kMostCalls = 32;
constexpr size_t kLongestBatch = 32;

bool IsId(const Json& id) { return id.is_string() || id.is_number_integer(); }

std::string Encode(const Json& message) {
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json ErrorMessage(const Json& id, int code, const std::string& cause) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", cause}}}};
}

Json ToolAnswer(const absl::StatusOr<Result>& outcome) {
  const Result result =
      outcome.ok() ? *outcome
                   : Result{.text = std::string(outcome.status().message()), .is_error = true};
  Json answer = {{"content", Json::array()}, {"isError", result.is_error}};
  answer["content"].push_back({{"type", "text"}, {"text", result.text}});
  if (!result.png.empty()) {
    answer["content"].push_back(
        {{"type", "image"}, {"mimeType", "image/png"}, {"data", absl::Base64Escape(result.png)}});
  }
  if (!result.structured.is_null()) answer["structuredContent"] = result.structured;
  return answer;
}

}  // namespace

// Takes the answers to one line. Those to a batch go out together, when nobody can add another.
class Server::Outbox {
 public:
  Outbox(Pipe& pipe, bool batch) : pipe_(pipe), batch_(batch) {}
  ~Outbox() {
    if (!gathered_.empty()) pipe_.Write(gathered_ + "]");
  }

  void Send(const Json& message) {
    if (!batch_) return pipe_.Write(Encode(message));
    const std::lock_guard lock(mutex_);
    absl::StrAppend(&gathered_, gathered_.empty() ? "[" : ",", Encode(message));
  }

 private:
  Pipe& pipe_;
  const bool batch_;
  std::mutex mutex_;
  std::string gathered_;
};

struct Server::Request {
  Json id;
  bool modern = false;
  std::shared_ptr<Outbox> outbox;

  void Fail(int code, const std::string& cause) const {
    outbox->Send(ErrorMessage(id, code, cause));
  }
};

void Server::Run() {
  while (const std::optional<std::string> line = pipe_.Read()) Receive(*line);
  for (Job& job : jobs_) job.stop.request_stop();
  jobs_.clear();
}

void Server::Receive(const std::string& line) {
  const auto refuse = [&](int code, const std::string& cause) {
    pipe_.Write(Encode(ErrorMessage(nullptr, code, cause)));
  };
  if (line.size() > Pipe::kLongestLine) {
    return refuse(kInvalidRequest, "a message may have at most 1 MiB");
  }
  if (absl::StripAsciiWhitespace(line).empty()) return;
  const absl::StatusOr<Json> parsed = ParseJson(line);
  if (!parsed.ok())
    return refuse(kParseError, absl::StrCat("the line ", parsed.status().message()));
  const Json& message = *parsed;
  const auto outbox = std::make_shared<Outbox>(pipe_, message.is_array());
  if (!message.is_array()) return Handle(message, outbox);
  if (message.empty() || message.size() > kLongestBatch) {
    return refuse(kInvalidRequest, absl::StrCat("a batch has 1 to ", kLongestBatch, " messages"));
  }
  for (const Json& part : message) Handle(part, outbox);
}

void Server::Handle(const Json& message, const std::shared_ptr<Outbox>& outbox) {
  const std::string method = TextMember(message, "method");
  const Json& params = Member(message, "params");
  const Json& id = Member(message, "id");
  if (method.empty() && (message.contains("result") || message.contains("error"))) return;
  if (!method.empty() && !message.contains("id")) {
    if (method == "notifications/cancelled") Cancel(Member(params, "requestId"));
    return;
  }
  Request request{.id = IsId(id) ? id : Json(), .outbox = outbox};
  if (method.empty() || !IsId(id) || TextMember(message, "jsonrpc") != "2.0") {
    return request.Fail(kInvalidRequest, "expected a JSON-RPC 2.0 request with a method and an id");
  }
  if (!params.is_object() && !params.is_null()) {
    return request.Fail(kInvalidParams, "params must be an object");
  }
  const Json& meta = Member(params, "_meta");
  request.modern =
      method == "server/discover" || (method != "initialize" && meta.contains(kRevisionKey));
  const std::string revision = TextMember(meta, kRevisionKey);
  if (request.modern && !revision.empty() && revision != kModernRevision) {
    Json error = ErrorMessage(id, kUnsupportedRevision, "this revision is not supported");
    error["error"]["data"] = {{"supported", Json::array({kModernRevision})},
                              {"requested", revision}};
    return outbox->Send(error);
  }
  if (request.modern && (revision.empty() || !Member(meta, kCapabilitiesKey).is_object())) {
    return request.Fail(kInvalidParams,
                        absl::StrCat("_meta needs ", kRevisionKey, " and ", kCapabilitiesKey));
  }
  Dispatch(method, params, request);
}

void Server::Dispatch(const std::string& method, const Json& params, const Request& request) {
  if (method == "tools/call") return StartCall(params, request);
  if (method == "ping" && !request.modern) return Answer(request, Json::object());
  Json result;
  if (method == "initialize") {
    const std::string wanted = TextMember(params, "protocolVersion");
    result = Introduction();
    result["protocolVersion"] =
        std::ranges::count(kLegacyRevisions, wanted) > 0 ? wanted : kLegacyRevisions.front();
    result["serverInfo"] = Identity();
  } else if (method == "server/discover") {
    result = Introduction();
    result["supportedVersions"] = Json::array({kModernRevision});
  } else if (method == "tools/list") {
    for (const Tool& tool : settings_.tools) result["tools"].push_back(tool.declaration);
  } else {
    return request.Fail(kUnknownMethod, "there is no method " + Quote(Abbreviate(method, 80)));
  }
  if (request.modern) result.update({{"ttlMs", 0}, {"cacheScope", "private"}});
  Answer(request, std::move(result));
}

void Server::StartCall(const Json& params, const Request& request) {
  const std::string name = TextMember(params, "name");
  const auto tool = std::ranges::find_if(settings_.tools, [&](const Tool& known) {
    return TextMember(known.declaration, "name") == name;
  });
  if (tool == settings_.tools.end()) {
    return request.Fail(kInvalidParams, "there is no tool " + Quote(Abbreviate(name, 80)));
  }
  const Json& arguments = Member(params, "arguments");
  if (!arguments.is_object() && !arguments.is_null()) {
    return request.Fail(kInvalidParams, "arguments must be an object");
  }
  jobs_.remove_if([](const Job& job) { return job.finished.load(); });
  if (std::ranges::any_of(jobs_, [&](const Job& job) { return job.id == request.id; })) {
    return request.Fail(kInvalidRequest, "a call with this id is still running");
  }
  if (jobs_.size() >= kMostCalls) {
    return Answer(request, ToolAnswer(absl::ResourceExhaustedError(absl::StrCat(
                               "Nothing was done: ", kMostCalls, " calls are running already."))));
  }

  Job& job = jobs_.emplace_back();
  job.id = request.id;
  Call call{.arguments = arguments.is_null() ? Json::object() : arguments,
            .deadline = SteadyNow() + settings_.wait,
            .stop = job.stop.get_token()};
  call.progress = [this, stop = call.stop, token = Member(Member(params, "_meta"), "progressToken"),
                   count = 0](const std::string& message) mutable {
    if (!IsId(token) || stop.stop_requested()) return;
    pipe_.Write(Encode(
        {{"jsonrpc", "2.0"},
         {"method", "notifications/progress"},
         {"params", {{"progressToken", token}, {"progress", ++count}, {"message", message}}}}));
  };
  std::promise<void> over;
  std::shared_future<void> before;
  if (tool->in_order) before = std::exchange(last_in_order_, over.get_future().share());
  job.thread = std::jthread([this, &job, tool, request, before, call = std::move(call),
                             over = std::move(over)]() mutable {
    if (before.valid()) before.wait();
    const absl::StatusOr<Result> result =
        call.stop.stop_requested() ? absl::StatusOr<Result>(Result()) : tool->run(call);
    over.set_value();
    job.finished = true;
    if (!call.stop.stop_requested()) Answer(request, ToolAnswer(result));
  });
}

void Server::Cancel(const Json& id) {
  for (Job& job : jobs_) {
    if (job.id == id) job.stop.request_stop();
  }
}

Json Server::Introduction() const {
  return {{"capabilities", {{"tools", Json::object()}}}, {"instructions", settings_.instructions}};
}

Json Server::Identity() const { return {{"name", "steadyhand"}, {"version", settings_.version}}; }

void Server::Answer(const Request& request, Json result) const {
  if (request.modern) {
    result["resultType"] = "complete";
    result["_meta"][kServerKey] = Identity();
  }
  request.outbox->Send({{"jsonrpc", "2.0"}, {"id", request.id}, {"result", std::move(result)}});
}

}  // namespace steadyhand::cli::mcp
