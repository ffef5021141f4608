#include <iostream>
#include <map>
#include <string>

#include <CLI/CLI.hpp>

#include "tests/bench/load/load.h"

namespace steadyhand::bench {
namespace {

int Main(int argc, char** argv) {
  const std::map<std::string, Blobs> blob_names = {{"none", Blobs::kNone},
                                                   {"model-calls", Blobs::kModelCalls},
                                                   {"screenshots", Blobs::kScreenshots}};
  Load load;
  std::string folder, url, name;
  int count = 0;
  absl::Status status;
  CLI::App app("The loads of ./dev bench history.", "history-load");
  app.require_subcommand(1);

  CLI::App* postgres = app.add_subcommand("postgres", "Run a PostgreSQL");
  postgres->add_option("folder", folder)->required();
  postgres->callback([&] { status = ServePostgres(folder); });

  CLI::App* append = app.add_subcommand("append", "Append steps as fast as possible");
  CLI::App* record = app.add_subcommand("record", "Record one long session");
  for (CLI::App* command : {append, record}) {
    command->add_option("journal", load.journal)->required();
    command->add_option("--blobs", load.blobs)->transform(CLI::CheckedTransformer(blob_names));
  }
  append->add_option("--sessions", load.sessions)->check(CLI::PositiveNumber);
  append->add_option("--planners", load.planners)->check(CLI::PositiveNumber);
  append->add_option("--seconds", load.seconds)->check(CLI::PositiveNumber);
  append->callback([&] { status = AppendSteps(load); });
  record->add_option("name", name)->required();
  record->add_option("steps", count)->required();
  record->callback([&] { status = RecordSession(load, name, count); });

  CLI::App* fill = app.add_subcommand("fill", "Add a year of sessions");
  fill->add_option("url", url)->required();
  fill->add_option("pattern", name, "The session whose events are copied")->required();
  fill->add_option("sessions", count)->required()->check(CLI::Range(100, INT32_MAX));
  fill->callback([&] { status = FillHistory(url, name, count); });

  CLI11_PARSE(app, argc, argv);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace steadyhand::bench

int main(int argc, char** argv) { return steadyhand::bench::Main(argc, argv); }
