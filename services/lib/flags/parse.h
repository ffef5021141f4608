#pragma once

#include <optional>

#include <CLI/CLI.hpp>

namespace steadyhand {

// Adds --version to a program's flags, and parses them. Returns the exit code if the program is to
// end now: 0 after its help or version, and 2 after a mistake, which has been printed.
// For a main.cc, the only kind of file that is told the version.
inline std::optional<int> ParseFlags(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version", app.get_name() + " " STEADYHAND_VERSION);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return std::nullopt;
}

}  // namespace steadyhand
