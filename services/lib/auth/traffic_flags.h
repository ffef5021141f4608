#pragma once

#include <CLI/CLI.hpp>

#include "services/lib/auth/traffic.h"

namespace steadyhand::auth {

inline void AddTrafficFlags(CLI::App& app, TrafficLimits& limits) {
  const auto add = [&](const char* name, int& value, const char* help) {
    app.add_option(name, value, help)->capture_default_str()->check(CLI::Range(1, 1'000'000));
  };
  add("--max-streams", limits.streams, "A tenant's streams and calls that wait, open at once");
  add("--max-calls", limits.calls,
      "A tenant's other calls, open at once. Its controls get as many again");
  add("--max-rate", limits.rate, "A tenant's calls each second");
}

}  // namespace steadyhand::auth
