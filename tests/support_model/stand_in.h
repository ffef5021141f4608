#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/time/time.h>

#include "services/lib/process/child.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {

// A line of the stand-in's log.
struct ModelRequest {
  absl::Time time;
  // Without the query, and percent-encoded as it was sent.
  std::string path;
  // anthropic, bedrock, bedrock-invoke, vertex, openai, gemini, chat or credentials.
  std::string api;
  std::string model;
  // 0 if the connection was closed without an answer.
  int status = 0;
  std::string error;
  // The kind of the fault that was injected, if any.
  std::string fault;
  // Counted from 1. 0 if the request was rejected.
  int turn = 0;
  // Whether it asked for a summary or a compaction.
  bool summary = false;
  int client_port = 0;
  // Requests in progress when it arrived, itself included.
  int concurrent = 0;
  int64_t bytes = 0;
  // Of the exact body, in hexadecimal.
  std::string sha256;
  int images = 0;
  int64_t input_tokens = 0;
  int64_t output_tokens = 0;
  int64_t cache_write_tokens = 0;
  int64_t cache_read_tokens = 0;
  // By name, in lower case, without the key.
  std::map<std::string, std::string> headers;
  // As it was sent, with a short label in place of each image's data. Empty if not logged.
  std::string body;
};

// The real steadyhand-stand-in-model on a free loopback port. It ends with this object, or with
// the thread that started it.
class StandIn {
 public:
  // `script` is the text of a script (docs/stand-in-model.md), with absolute paths for pictures.
  // Throws, with the program's message, if it does not start.
  // `flags` are added to the program's, such as `--keep-bodies DIR`.
  explicit StandIn(const std::string& script, std::vector<std::string> flags = {});

  // http://127.0.0.1:PORT
  const std::string& url() const { return url_; }
  const std::string& api_key() const { return api_key_; }

  // In order. A request is here before any of its answer is sent, also a delayed or stalled one.
  std::vector<ModelRequest> Requests() const;

  // Sends SIGTERM, and returns the exit status.
  int Stop();
  // Starts again after `Stop`, at the same address, with the log kept and the faults unused.
  void Start();

 private:
  TempDir folder_;
  std::vector<std::string> flags_;
  std::string url_ = "http://127.0.0.1:0";
  std::string api_key_ = "stand-in-key";
  std::optional<process::Child> child_;
};

}  // namespace steadyhand::testing
