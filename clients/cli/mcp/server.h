#pragma once

#include <atomic>
#include <future>
#include <list>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "clients/cli/mcp/pipe.h"
#include "clients/cli/mcp/tool.h"

namespace steadyhand::cli::mcp {

// Serves tools over the Model Context Protocol. Each request chooses its revision: 2026-07-28,
// which has no handshake, or an earlier one. Each call of a tool has a thread of its own.
class Server {
 public:
  struct Settings {
    std::string version;
    std::string instructions;
    std::vector<Tool> tools;
    // From a call's arrival to its deadline.
    absl::Duration wait;
  };

  Server(Pipe& pipe, Settings settings) : pipe_(pipe), settings_(std::move(settings)) {}

  // Returns once the pipe has closed and every call has stopped.
  void Run();

 private:
  class Outbox;
  struct Request;
  struct Job {
    Json id;
    std::stop_source stop;
    std::atomic<bool> finished = false;
    std::jthread thread;
  };

  void Receive(const std::string& line);
  void Handle(const Json& message, const std::shared_ptr<Outbox>& outbox);
  void Dispatch(const std::string& method, const Json& params, const Request& request);
  void StartCall(const Json& params, const Request& request);
  void Cancel(const Json& id);
  Json Introduction() const;
  Json Identity() const;
  void Answer(const Request& request, Json result) const;

  Pipe& pipe_;
  const Settings settings_;
  // Only the thread that reads touches these.
  std::list<Job> jobs_;
  std::shared_future<void> last_in_order_;
};

}  // namespace steadyhand::cli::mcp
