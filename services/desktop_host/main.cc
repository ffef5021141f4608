#include <string>
#include <utility>
#include <vector>

#include <CLI/CLI.hpp>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "services/desktop_host/keeper.h"
#include "services/lib/flags/parse.h"

namespace {

using steadyhand::desktop_host::Options;
using Pair = std::pair<std::string, std::string>;

void AddConnectionFlags(CLI::App& app, Options& options) {
  CLI::Option_group* group = app.add_option_group("Connection", "How to reach the executor");
  group->add_option("--connect", options.connect, "The executor's socket, tried until it is there");
  group->add_option("--channel-fd", options.channel_fd, "An inherited socket to the executor")
      ->check(CLI::Range(3, 1023));
  group->require_option(1);
}

void AddDesktopFlags(CLI::App& app, Options& options) {
  const auto set_screen = [&options](const std::string& size) {
    const Pair sides = absl::StrSplit(size, absl::MaxSplits('x', 1));
    if (!absl::SimpleAtoi(sides.first, &options.screen.width) ||
        !absl::SimpleAtoi(sides.second, &options.screen.height)) {
      throw CLI::ValidationError("--screen", "expected WIDTHxHEIGHT, not " + size);
    }
  };
  const auto set_variables = [&options](const std::vector<std::string>& variables) {
    for (const std::string& variable : variables) {
      const Pair parts = absl::StrSplit(variable, absl::MaxSplits('=', 1));
      if (parts.first.empty() || parts.first == variable) {
        throw CLI::ValidationError("--env", "expected NAME=VALUE, not " + variable);
      }
      options.environment[parts.first] = parts.second;
    }
  };
  app.add_option_function<std::string>("--screen", set_screen, "WIDTHxHEIGHT (default 1280x800)");
  app.add_option("--dir", options.dir, "Where to make the home, as desktop-home (default /tmp)");
  app.add_option("--user", options.user, "The numeric user of the desktop; needs root");
  app.add_option("--home-template", options.home_template, "A folder copied into each new home");
  app.add_option("--wipe", options.wipe, "One more folder to empty between sessions");
  app.add_option("--share", options.share, "A folder that stays visible to --user");
  app.add_option_function<std::vector<std::string>>("--env", set_variables,
                                                    "NAME=VALUE for the desktop's programs");
  app.add_flag_callback(
      "--no-browser-sandbox",
      [&options] { options.environment["STEADYHAND_BROWSER_SANDBOX"] = "off"; },
      "For a container in which Chromium cannot make its sandbox");
  app.add_option("--display", options.display, "Attach to this X display instead of starting one");
  app.add_option("--reset-command", options.reset_command,
                 "With --display: bash source to run between sessions");
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Runs a desktop, its shell and its file editor for one Steadyhand executor.",
               "steadyhand-desktop-host");
  Options options;
  AddConnectionFlags(app, options);
  AddDesktopFlags(app, options);
  if (const auto code = steadyhand::ParseFlags(app, argc, argv)) return *code;
  return steadyhand::desktop_host::RunHost(options);
}
