#include "tests/support_model/stand_in.h"

#include <unistd.h>

#include <fstream>
#include <stdexcept>

#include "services/lib/base/files.h"
#include "services/stand_in_model/json/node.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(60);

std::string ReadLine(int fd) {
  std::string line;
  for (char c = 0; process::AwaitReadable(fd, kPatience) && read(fd, &c, 1) == 1 && c != '\n';) {
    line += c;
  }
  return line;
}

ModelRequest ParseRequest(const std::string& line) {
  const stand_in::Document document = Must(stand_in::ParseJson(line));
  absl::Status problem;
  const stand_in::Node entry(*document, problem);
  const auto number = [&](const char* key) { return static_cast<int>(entry[key].Integer(0)); };
  const auto text = [&](const char* key) { return std::string(entry[key].String()); };
  const auto tokens = [&](const char* key) { return entry["usage"][key].Integer(0); };
  ModelRequest request{.path = text("path"),
                       .api = text("api"),
                       .model = text("model"),
                       .status = number("status"),
                       .error = text("error"),
                       .fault = text("fault"),
                       .turn = number("turn"),
                       .summary = entry["summary"].Bool(),
                       .client_port = number("client_port"),
                       .concurrent = number("concurrent"),
                       .bytes = entry["bytes"].Integer(0),
                       .sha256 = text("sha256"),
                       .images = number("images"),
                       .input_tokens = tokens("input_tokens"),
                       .output_tokens = tokens("output_tokens"),
                       .cache_write_tokens = tokens("cache_creation_input_tokens"),
                       .cache_read_tokens = tokens("cache_read_input_tokens"),
                       .body = text("body")};
  for (const auto& [name, value] : entry["headers"].Members()) {
    request.headers[name] = std::string(value.String());
  }
  if (!absl::ParseTime(absl::RFC3339_full, entry["time"].String(), &request.time, nullptr)) {
    entry["time"].Fail("not a time");
  }
  Must(problem);
  return request;
}

}  // namespace

StandIn::StandIn(const std::string& script, std::vector<std::string> flags)
    : flags_(std::move(flags)) {
  Must(WriteFile(folder_.path() / "script.yaml", script));
  Start();
}

void StandIn::Start() {
  process::Pipe output = Must(process::Pipe::Open());
  std::vector<std::string> arguments = {ProgramPath("steadyhand-stand-in-model"),
                                        "--script",
                                        folder_.path() / "script.yaml",
                                        "--log",
                                        folder_.path() / "log.jsonl",
                                        "--api-key",
                                        api_key_,
                                        "--listen",
                                        url_.substr(url_.rfind('/') + 1)};
  arguments.insert(arguments.end(), flags_.begin(), flags_.end());
  child_ = Must(process::Child::Start({.arguments = arguments,
                                       .descriptors = {{STDOUT_FILENO, output.write_end.get()},
                                                       {STDERR_FILENO, output.write_end.get()}}}));
  output.write_end.Reset();
  const std::string line = ReadLine(output.read_end.get());
  if (!line.starts_with("http://")) throw std::runtime_error("the stand-in did not start: " + line);
  url_ = line;
}

int StandIn::Stop() { return child_ ? child_->Stop(SIGTERM, kPatience) : 0; }

std::vector<ModelRequest> StandIn::Requests() const {
  std::vector<ModelRequest> requests;
  std::ifstream log(folder_.path() / "log.jsonl");
  // A line without its end is still being written.
  for (std::string line; std::getline(log, line) && !log.eof();) {
    requests.push_back(ParseRequest(line));
  }
  return requests;
}

}  // namespace steadyhand::testing
