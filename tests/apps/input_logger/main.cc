#include <iostream>
#include <string>

#include <CLI/CLI.hpp>

#include "tests/apps/input_logger/input_logger.h"

int main(int argc, char** argv) try {
  steadyhand::testing::InputLoggerOptions options;
  std::string background = "3060a0";
  CLI::App app("An X application that writes down the input it receives.", "input-logger");
  app.set_version_flag("--version", STEADYHAND_VERSION);
  app.add_option("--log", options.log, "The file to append to")->required();
  auto* geometry = app.add_option("--geometry", options.geometry, "WIDTHxHEIGHT+X+Y");
  app.add_flag("--full-screen")->description("Cover the screen, the default")->excludes(geometry);
  app.add_option("--background", background, "The window's colour, as RRGGBB");
  app.add_flag("--noise", options.noise, "Fill the window with random pixels");
  app.add_option("--key-delay-ms", options.key_delay_ms, "Be busy this long with each key");
  app.add_option("--content-delay-ms", options.content_delay_ms,
                 "After the first ping, be busy this long and then turn white");
  app.add_flag("--drop-repeats", options.drops_repeats, "Ignore what looks like a held key");
  app.add_flag("!--no-ping", options.answers_pings, "Do not offer _NET_WM_PING");
  app.add_flag("--qt-ping", options.answers_like_qt, "Address the answer to a ping as Qt does");
  CLI11_PARSE(app, argc, argv);
  options.background = std::stoul(background, nullptr, 16);

  const absl::Status status = steadyhand::testing::RunInputLogger(options);
  if (!status.ok()) std::cerr << "input-logger: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "input-logger: " << error.what() << '\n';
  return 2;
}
