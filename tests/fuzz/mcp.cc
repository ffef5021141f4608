// What an MCP client sends, a message a line.

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>

#include "clients/cli/mcp/desktop_actions.h"
#include "clients/cli/mcp/page_actions.h"
#include "clients/cli/mcp/server.h"
#include "services/lib/base/files.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"

namespace steadyhand::fuzz {
namespace {

// Runs a server with one tool, in the place of standard input and output.
std::string AnswersTo(absl::string_view lines) {
  const MemoryFile in(lines);
  const MemoryFile out("");
  const UniqueFd our_in(dup(STDIN_FILENO));
  const UniqueFd our_out(dup(STDOUT_FILENO));
  const absl::Cleanup restore = [&] {
    dup2(our_in.get(), STDIN_FILENO);
    dup2(our_out.get(), STDOUT_FILENO);
  };
  dup2(in.fd(), STDIN_FILENO);
  dup2(out.fd(), STDOUT_FILENO);
  const cli::mcp::Tool echo{.declaration = {{"name", "act"}},
                            .run =
                                [](const cli::mcp::Call& call) {
                                  call.progress("begun");
                                  return cli::mcp::Result{.structured = call.arguments};
                                },
                            .in_order = true};
  cli::mcp::Pipe pipe({});
  cli::mcp::Server(pipe, {.tools = {echo}}).Run();
  return RequireOk(ReadFile(out.path()));
}

void CheckArguments(const Json& arguments) {
  v1::Frame screen;
  screen.mutable_size()->set_width(1280);
  screen.mutable_size()->set_height(720);
  screen.mutable_native_size()->set_width(1920);
  screen.mutable_native_size()->set_height(1080);
  for (const auto& batch :
       {cli::mcp::ReadBatch(arguments, screen), cli::mcp::ReadPageBatch(arguments, screen),
        cli::mcp::ReadObservation(arguments)}) {
    if (!Accepted(batch)) continue;
    RequireReadable(batch->request);
    Require(!batch->request.actions().empty(), "a batch does something");
  }
}

}  // namespace

void FuzzMcp(absl::string_view input) {
  for (const absl::string_view line : absl::StrSplit(AnswersTo(input), '\n', absl::SkipEmpty())) {
    const Json sent = RequireJson(line);
    for (const Json& message : sent.is_array() ? sent : Json::array({sent})) {
      const size_t kinds =
          message.count("result") + message.count("error") + message.count("method");
      Require(TextMember(message, "jsonrpc") == "2.0" && kinds == 1, "it is JSON-RPC", line);
    }
  }
  for (const absl::string_view line : absl::StrSplit(input, '\n')) {
    const Json message = ParseObject(line).value_or(Json());
    const Json& arguments = Member(Member(message, "params"), "arguments");
    if (arguments.is_object()) CheckArguments(arguments);
  }
}

}  // namespace steadyhand::fuzz
