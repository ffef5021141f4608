#include "tests/integration/executor/executor_process.h"

#include <fstream>
#include <stdexcept>

#include <absl/strings/strip.h>
#include <google/protobuf/text_format.h>

#include "services/lib/base/status.h"
#include "tests/support/checks.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

using Stub = wire::Executor::Stub;
constexpr absl::Duration kPatience = absl::Minutes(1);

std::string ReadLine(int fd) {
  std::string line;
  for (char c = 0; process::AwaitReadable(fd, kPatience) && read(fd, &c, 1) == 1 && c != '\n';) {
    line += c;
  }
  return line;
}

std::string ReadAddress(int fd) {
  const std::string line = ReadLine(fd);
  absl::string_view address = line;
  if (!absl::ConsumePrefix(&address, "listening on ")) {
    throw std::runtime_error("the executor did not start: " + line);
  }
  return std::string(address);
}

void FindBelow(pid_t parent, const std::string& program, std::vector<pid_t>& found) {
  const std::filesystem::path proc = "/proc";
  std::error_code ended;
  for (const auto& thread :
       std::filesystem::directory_iterator(proc / std::to_string(parent) / "task", ended)) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child;) {
      std::string command;
      std::getline(std::ifstream(proc / std::to_string(child) / "cmdline"), command, '\0');
      if (std::filesystem::path(command).filename() == program) found.push_back(child);
      FindBelow(child, program, found);
    }
  }
}

}  // namespace

ExecutorProcess::ExecutorProcess(const std::vector<std::string>& flags, const std::string& listen) {
  process::Pipe output = Must(process::Pipe::Open());
  process::Command command{
      .arguments = {ProgramPath("steadyhand-executor"), "--listen", listen},
      .descriptors = {{STDOUT_FILENO, output.write_end.get()}, {STDERR_FILENO, STDERR_FILENO}}};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  child_ = Must(process::Child::Start(command));
  output.write_end.Reset();
  address_ = listen.ends_with(":0") ? ReadAddress(output.read_end.get()) : listen;
  stub_ = wire::Executor::NewStub(rpc::Dial(address_));
}

ExecutorProcess::~ExecutorProcess() { child_->Stop(SIGINT, kPatience); }

std::vector<pid_t> ExecutorProcess::Descendants(const std::string& program) const {
  std::vector<pid_t> found;
  FindBelow(child_->pid(), program, found);
  return found;
}

wire::ExecutorStatus ExecutorProcess::Status() {
  rpc::CallContext context({});
  wire::ExecutorStatus status;
  const auto reader = stub_->WatchStatus(&context, {});
  reader->Read(&status);
  context.TryCancel();
  return status;
}

bool ExecutorProcess::Becomes(v1::ExecutorState state) {
  return Eventually([&] { return Status().state() == state; });
}

absl::StatusOr<wire::Lease> ExecutorProcess::Acquire(const std::string& session) {
  wire::AcquireRequest request;
  request.mutable_session()->set_name(session);
  request.set_epoch(1);
  ASSIGN_OR_RETURN(const auto response, rpc::Call(*stub_, &Stub::Acquire, request));
  wire::Lease lease;
  lease.set_token(response.token());
  lease.set_epoch(1);
  return lease;
}

absl::Status ExecutorProcess::Renew(const wire::Lease& lease) {
  wire::RenewRequest request;
  *request.mutable_lease() = lease;
  return rpc::Call(*stub_, &Stub::Renew, request).status();
}

absl::StatusOr<wire::BatchReport> ExecutorProcess::Perform(const wire::PerformRequest& request,
                                                           const std::stop_token& hang_up) {
  return rpc::Call(*stub_, &Stub::Perform, request, {kPatience, hang_up});
}

absl::StatusOr<wire::BatchReport> ExecutorProcess::Fence(const wire::Lease& lease) {
  wire::FenceRequest request;
  *request.mutable_lease() = lease;
  return rpc::Call(*stub_, &Stub::Fence, request, {kPatience});
}

void ExecutorProcess::Release(const std::string& session) {
  wire::ReleaseRequest request;
  request.mutable_session()->set_name(session);
  Must(rpc::Call(*stub_, &Stub::Release, request));
}

wire::PerformRequest Batches::Next(const std::vector<std::string>& actions) {
  wire::PerformRequest request;
  *request.mutable_lease() = lease_;
  if (count_ > 0) request.set_previous_batch_hash(std::to_string(count_));
  request.set_batch_hash(std::to_string(++count_));
  for (const std::string& action : actions) {
    if (!google::protobuf::TextFormat::ParseFromString(action, request.add_actions())) {
      throw std::runtime_error("not an action: " + action);
    }
  }
  return request;
}

}  // namespace steadyhand::testing
