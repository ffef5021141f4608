#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"
#include "clients/cli/commands/help.h"
#include "clients/cli/up.h"

namespace steadyhand::cli {

void AddDemo(CLI::App& app, Invocation& call) {
  CLI::App& demo = *app.add_subcommand("demo", "Fill in a sample form, against a stand-in model");
  demo.add_flag("--live", call.demo.live, "Use your key and a real model, under a spending cap");
  demo.add_flag("--keep", call.demo.keep, "Keep the console up afterwards, until Ctrl-C");
  AddScreenshots(demo, call.demo.screenshots);
  demo.callback([&] { call.outcome = Demo(call.demo); });
}

void AddUp(CLI::App& app, Invocation& call) {
  constexpr int kMaxReplicas = 64;
  CLI::App& up = *app.add_subcommand("up", "Run a local stack in the foreground");
  AddValue(up, "--dir", "DIR", call.up.dir, "Where it keeps its data and logs")->required();
  AddNumber(up, "--executors", call.up.executors, kMaxReplicas, "How many desktops (default 1)");
  AddNumber(up, "--planners", call.up.planners, kMaxReplicas, "How many planners (default 1)");
  AddStackFlags(up, call.up);
  up.footer(help::kUp)->callback([&] { call.Finish(Up(call.up)); });
}

void AddDoctor(CLI::App& app, Invocation& call) {
  CLI::App& doctor = *app.add_subcommand("doctor", "Say what is wrong with a set-up");
  CLI::Option* dir = AddDir(doctor, call.doctor.location);
  doctor.add_flag("--local", call.doctor.local, "Check that this machine can run a local stack")
      ->excludes(dir);
  doctor.add_flag("--json", call.doctor.json, "Print one JSON object for each finding");
  doctor.footer(help::kDoctor)->callback([&] { call.outcome = Doctor(call.doctor); });
}

}  // namespace steadyhand::cli
