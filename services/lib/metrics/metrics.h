#pragma once

#include <map>
#include <string>

#include <absl/status/status.h>
#include <absl/time/time.h>

// This process's Prometheus metrics. Declare each as a constant; a series appears at its first use.
// Everything is thread-safe.
namespace steadyhand::metrics {

// Each set of values takes memory for good, so none may come from a caller.
using Labels = std::map<std::string, std::string>;

struct Counter {
  // Adding 0 at the start lets Prometheus see the first rise.
  void Add(const Labels& labels, double amount = 1) const;

  const char* name;
  const char* help;
};

struct Gauge {
  void Set(const Labels& labels, double value) const;
  // Says that the value is unknown.
  void Remove(const Labels& labels) const;

  const char* name;
  const char* help;
};

// In seconds, with buckets from a millisecond to an hour.
struct Histogram {
  void Observe(const Labels& labels, absl::Duration duration) const;

  const char* name;
  const char* help;
};

inline constexpr char kListenHelp[] = "HOST:PORT for Prometheus, without TLS or authentication";

// Serves /metrics at HOST:PORT until the process ends. Does nothing if `address` is empty. It
// starts threads, so block signals first.
absl::Status Serve(const std::string& address);

}  // namespace steadyhand::metrics
