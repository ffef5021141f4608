#include "services/lib/metrics/metrics.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>

#include <absl/strings/str_cat.h>
#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "services/lib/base/address.h"
#include "services/lib/base/text.h"

namespace steadyhand::metrics {
namespace {

struct Store {
  const std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  // Keeps a gauge from being removed while another thread sets it.
  std::mutex gauge_mutex;
  std::unique_ptr<prometheus::Exposer> exposer;
};

// Never destroyed: threads count until the process ends, and the server takes seconds to stop.
Store& TheStore() {
  static auto* const store = new Store;
  return *store;
}

template <typename Builder, typename Metric>
auto& FamilyOf(Builder builder, const Metric& metric) {
  return builder.Name(metric.name).Help(metric.help).Register(*TheStore().registry);
}

}  // namespace

void Counter::Add(const Labels& labels, double amount) const {
  FamilyOf(prometheus::BuildCounter(), *this).Add(labels).Increment(amount);
}

void Gauge::Set(const Labels& labels, double value) const {
  const std::lock_guard lock(TheStore().gauge_mutex);
  FamilyOf(prometheus::BuildGauge(), *this).Add(labels, value).Set(value);
}

void Gauge::Remove(const Labels& labels) const {
  const std::lock_guard lock(TheStore().gauge_mutex);
  auto& family = FamilyOf(prometheus::BuildGauge(), *this);
  if (family.Has(labels)) family.Remove(&family.Add(labels));
}

void Histogram::Observe(const Labels& labels, absl::Duration duration) const {
  const prometheus::Histogram::BucketBoundaries buckets = {
      0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1,
      2.5,   5,      10,    20,   30,    60,   120, 300,  900, 3600};
  // A span between two machines' clocks can be negative.
  FamilyOf(prometheus::BuildHistogram(), *this)
      .Add(labels, buckets)
      .Observe(std::max(absl::ToDoubleSeconds(duration), 0.0));
}

absl::Status Serve(const std::string& address) {
  if (address.empty()) return absl::OkStatus();
  if (const auto parts = ParseHostAndPort(address); !parts || parts->port == 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--metrics-listen ", Quote(address), " is not HOST:PORT with a port from 1 to 65535"));
  }
  Store& store = TheStore();
  try {
    store.exposer = std::make_unique<prometheus::Exposer>(std::vector<std::string>{
        "listening_ports", address, "num_threads", "4", "request_timeout_ms", "5000"});
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat("cannot serve metrics on ", address,
                                               ": it is in use, or is no address of this machine"));
  }
  store.exposer->RegisterCollectable(store.registry);
  return absl::OkStatus();
}

}  // namespace steadyhand::metrics
