#include "services/stand_in_model/http/request_log.h"

#include <fcntl.h>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/log.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/stand_in_model/json/writer.h"

namespace steadyhand::stand_in {
namespace {

bool IsSecret(const std::string& header) {
  return header.ends_with("authorization") || header.ends_with("api-key") ||
         header.ends_with("-token") || header == "cookie";
}

std::string HeadersJson(const Headers& headers, bool with_secrets) {
  JsonFields fields;
  for (const auto& [name, value] : headers) {
    if (with_secrets || !IsSecret(name)) fields.emplace_back(name, Quote(value));
  }
  return JsonObject(fields);
}

absl::StatusOr<UniqueFd> OpenToAppend(const std::filesystem::path& path) {
  if (path.empty()) return UniqueFd();
  UniqueFd file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file.valid()) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  return file;
}

}  // namespace

absl::StatusOr<RequestLog> RequestLog::Open(const std::filesystem::path& path,
                                            const std::filesystem::path& bodies,
                                            const std::filesystem::path& timings) {
  RequestLog log;
  ASSIGN_OR_RETURN(log.file_, OpenToAppend(path));
  ASSIGN_OR_RETURN(log.timings_, OpenToAppend(timings));
  if (bodies.empty()) return log;
  log.bodies_ = bodies;
  std::error_code error;
  std::filesystem::create_directories(bodies, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot create " + bodies.string());
  while (std::filesystem::exists(bodies / absl::StrCat(*log.kept_ + 1, ".body"), error)) {
    ++*log.kept_;
  }
  return log;
}

void RequestLog::Append(const Arrival& arrival, const HttpRequest& request,
                        const HttpResponse& response) const {
  absl::Status written;
  if (!bodies_.empty() && response.notes.for_model) written = Keep(request, response.notes);
  if (file_.valid()) written.Update(WriteLine(arrival, request, response));
  if (!written.ok()) LogError("cannot write the request log", {{"error", written.message()}});
}

void RequestLog::AppendTiming(const Timing& timing, int64_t body_bytes,
                              const HttpResponse& response) const {
  if (!timings_.valid()) return;
  const std::string line = JsonObject({{"arrived", absl::ToUnixMicros(timing.arrived)},
                                       {"received", absl::ToUnixMicros(timing.received)},
                                       {"answered", absl::ToUnixMicros(timing.answered)},
                                       {"status", response.status},
                                       {"conversation", response.notes.conversation},
                                       {"summary", response.notes.summary ? "true" : "false"},
                                       {"bytes", body_bytes},
                                       {"images", response.notes.images}});
  if (const absl::Status written = WriteAll(timings_.get(), line + "\n"); !written.ok()) {
    LogError("cannot write the timings", {{"error", written.message()}});
  }
}

absl::Status RequestLog::WriteLine(const Arrival& arrival, const HttpRequest& request,
                                   const HttpResponse& response) const {
  const Notes& notes = response.notes;
  const bool body_was_read = std::ssize(request.body) == request.body_bytes;
  const std::string line = JsonObject(
      {{"time", Quote(absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", arrival.time, absl::UTCTimeZone()))},
       {"path", Quote(request.path)},
       {"api", Quote(notes.api)},
       {"model", Quote(notes.model)},
       {"status", response.status},
       {"error", Quote(notes.error)},
       {"fault", Quote(notes.fault)},
       {"turn", notes.turn},
       {"summary", notes.summary ? "true" : "false"},
       {"client_port", arrival.client_port},
       {"concurrent", arrival.concurrent},
       {"bytes", request.body_bytes},
       {"sha256", Quote(body_was_read ? Sha256Hex(request.body) : "")},
       {"images", notes.images},
       {"usage", notes.usage},
       // Somebody may point a real key at the stand-in.
       {"headers", HeadersJson(request.headers, /*with_secrets=*/false)},
       {"body", notes.elided_body ? Quote(*notes.elided_body) : ""}});
  // One write to a file opened for appending, so lines never mix.
  return WriteAll(file_.get(), line + "\n");
}

absl::Status RequestLog::Keep(const HttpRequest& request, const Notes& notes) const {
  const int64_t number = ++*kept_;
  const std::string target =
      absl::StrCat(request.path, request.query.empty() ? "" : "?", request.query);
  RETURN_IF_ERROR(WriteFile(bodies_ / absl::StrCat(number, ".body"), request.body, 0600));
  return WriteFile(bodies_ / absl::StrCat(number, ".json"),
                   JsonObject({{"method", Quote(request.method)},
                               {"path", Quote(target)},
                               {"headers", HeadersJson(request.headers, /*with_secrets=*/true)},
                               {"api", Quote(notes.api)}}),
                   0600);
}

}  // namespace steadyhand::stand_in
