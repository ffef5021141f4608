#include "services/stand_in_model/http/request_log.h"

#include <fcntl.h>

#include <absl/strings/str_cat.h>

#include "services/lib/base/files.h"
#include "services/lib/base/log.h"
#include "services/lib/base/text.h"

namespace steadyhand::stand_in {

absl::StatusOr<RequestLog> RequestLog::Open(const std::filesystem::path& path) {
  if (path.empty()) return RequestLog(UniqueFd());
  UniqueFd file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file.valid()) return absl::ErrnoToStatus(errno, "cannot open " + path.string());
  return RequestLog(std::move(file));
}

void RequestLog::Append(absl::Time arrival, int client_port, const HttpRequest& request,
                        const HttpResponse& response) const {
  if (!file_.valid()) return;
  const Notes& notes = response.notes;
  std::string headers;
  for (const auto& [name, value] : request.headers) {
    // Somebody may point a real key at the stand-in.
    if (name == "authorization" || name.ends_with("api-key")) continue;
    absl::StrAppend(&headers, headers.empty() ? "" : ",", Quote(name), ":", Quote(value));
  }
  // One write to a file opened for appending, so lines never mix.
  const absl::Status written = WriteAll(
      file_.get(),
      absl::StrCat(R"({"time":")",
                   absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", arrival, absl::UTCTimeZone()),
                   R"(","status":)", response.status, R"(,"error":)", Quote(notes.error),
                   R"(,"fault":)", Quote(notes.fault), R"(,"turn":)", notes.turn,
                   R"(,"client_port":)", client_port, R"(,"bytes":)", request.body_bytes,
                   R"(,"images":)", notes.images, R"(,"usage":)", notes.usage, R"(,"headers":{)",
                   headers, R"(},"body":)", Quote(notes.elided_body), "}\n"));
  if (!written.ok()) LogError("cannot write the request log", {{"error", written.message()}});
}

}  // namespace steadyhand::stand_in
