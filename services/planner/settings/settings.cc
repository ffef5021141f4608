#include "services/planner/settings/settings.h"

#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/address.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/json/json.h"
#include "services/lib/policy/policy.h"
#include "services/planner/kubernetes/api.h"
#include "services/planner/settings/resolver.h"
#include "services/planner/settings/webhooks.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

constexpr int kMostSessions = 10'000'000;
constexpr int kMostExecutors = 10'000;

void ResolveTenant(Resolver& resolver, const std::string& field, wire::TenantLimits& limits,
                   int running, int queued) {
  limits.set_max_running(
      resolver.Count(field + ".max_running", limits.max_running(), running, kMostSessions));
  limits.set_max_queued(
      resolver.Count(field + ".max_queued", limits.max_queued(), queued, kMostSessions));
  resolver.Require(limits.max_daily_cost_micros() >= 0,
                   field + ".max_daily_cost_micros is negative");
  resolver.Require(Annotate(policy::Validate(limits.policy()), field + ".policy"));
}

void ResolveTimers(Resolver& resolver, wire::PlannerTimers& timers) {
  const absl::Duration most = absl::Hours(1);
  resolver.Span("timers.claim", *timers.mutable_claim(), absl::Seconds(5), most);
  resolver.Span("timers.executor_patience", *timers.mutable_executor_patience(), absl::Minutes(1),
                most);
  resolver.Span("timers.pool_refresh", *timers.mutable_pool_refresh(), absl::Seconds(2), most);
  resolver.Span("timers.model_idle", *timers.mutable_model_idle(), absl::Minutes(5), most);
  resolver.Span("timers.model_backoff", *timers.mutable_model_backoff(), absl::Milliseconds(500),
                most);
}

void CheckPools(Resolver& resolver, const wire::PlannerConfig& config) {
  resolver.Require(!config.pools().empty(), "there is no pool: give one with --pool or `pools`");
  std::set<std::string> names = {""};
  for (const wire::PoolConfig& pool : config.pools()) {
    resolver.Require(names.insert(pool.name()).second,
                     absl::StrCat("the pool name ", Quote(pool.name()), " is empty or repeated"));
    for (const std::string& address : pool.executors()) {
      const std::optional<HostAndPort> parts = ParseHostAndPort(address);
      resolver.Require(parts && parts->port > 0,
                       absl::StrCat("the executor ", Quote(address), " is not HOST:PORT"));
    }
  }
}

void ResolveScaling(Resolver& resolver, wire::PoolConfig& pool,
                    std::set<std::string>& deployments) {
  wire::PoolScaling& scaling = *pool.mutable_scaling();
  const std::string prefix = absl::StrCat("pool ", Quote(pool.name()), ": scaling.");
  if (const std::string& name = scaling.deployment(); !name.empty()) {
    resolver.Require(kubernetes::IsName(name),
                     absl::StrCat(prefix, "deployment ", Quote(name), " is not a Kubernetes name"));
    resolver.Require(deployments.insert(name).second,
                     absl::StrCat(prefix, "deployment ", Quote(name), " is another pool's"));
    resolver.Require(scaling.max() != 0, prefix + "max is needed with a deployment");
  }
  scaling.set_max(resolver.Count(prefix + "max", scaling.max(), kMostExecutors, kMostExecutors));
  resolver.Require(scaling.min() >= 0 && scaling.min() <= scaling.max(),
                   absl::StrCat(prefix, "min must be from 0 to max, but is ", scaling.min()));
  resolver.Require(scaling.warm_spares() >= 0, prefix + "warm_spares is negative");
  resolver.Span(prefix + "scale_down_delay", *scaling.mutable_scale_down_delay(), absl::Minutes(1),
                absl::Hours(24));
}

absl::Status CheckAddedModel(const wire::ModelInfo& model) {
  RETURN_IF_ERROR(CheckComputerTool(model, {}));
  if (!model.extra_fields().empty()) {
    RETURN_IF_ERROR(Annotate(ParseObject(model.extra_fields()).status(), "extra_fields"));
  }
  if (model.coordinates() > v1::COORDINATES_PIXELS && model.api() != wire::API_CHAT_COMPLETIONS) {
    return absl::InvalidArgumentError("coordinates applies only to qwen_computer_use");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Settings> Settings::From(wire::PlannerConfig config, const Variables& variables) {
  Resolver resolver;
  if (config.default_model().empty()) config.set_default_model("claude-sonnet-5-6");
  config.set_max_sessions(resolver.Count("max_sessions", config.max_sessions(), 256, 10'000));
  resolver.Span("max_session_duration", *config.mutable_max_session_duration(), absl::Hours(2),
                absl::Hours(24 * 30));
  wire::TenantLimits& usual = *config.mutable_default_tenant();
  ResolveTenant(resolver, "default_tenant", usual, 1000, 10'000);
  for (auto& [name, limits] : *config.mutable_tenants()) {
    if (!limits.has_policy() && usual.has_policy()) *limits.mutable_policy() = usual.policy();
    ResolveTenant(resolver, "tenants." + name, limits, usual.max_running(), usual.max_queued());
    if (limits.max_daily_cost_micros() == 0) {
      limits.set_max_daily_cost_micros(usual.max_daily_cost_micros());
    }
  }
  resolver.Require(Annotate(policy::Validate(config.policy()), "policy"));
  ResolveTimers(resolver, *config.mutable_timers());
  ResolveWebhookConfig(resolver, *config.mutable_webhooks());
  CheckPools(resolver, config);
  std::set<std::string> deployments;
  for (wire::PoolConfig& pool : *config.mutable_pools())
    ResolveScaling(resolver, pool, deployments);
  RETURN_IF_ERROR(resolver.status());

  RETURN_IF_ERROR(ResolveProviders(config, variables));
  ASSIGN_OR_RETURN(ModelTable models, ModelTable::Load(config));
  RETURN_IF_ERROR(Annotate(models.Find(config.default_model()).status(), "default_model"));
  for (const wire::ModelInfo& added : config.models()) {
    ASSIGN_OR_RETURN(const wire::ModelInfo model, models.Find(added.id()));
    RETURN_IF_ERROR(Annotate(CheckAddedModel(model), "model " + Quote(model.id())));
  }
  return Settings{std::move(config), std::move(models)};
}

const wire::TenantLimits& Settings::LimitsOf(const std::string& tenant) const {
  const auto limits = config.tenants().find(tenant);
  return limits == config.tenants().end() ? config.default_tenant() : limits->second;
}

std::vector<v1::Policy> Settings::PoliciesOf(const std::string& tenant) const {
  std::vector<v1::Policy> policies;
  if (config.has_policy()) policies.push_back(config.policy());
  if (LimitsOf(tenant).has_policy()) policies.push_back(LimitsOf(tenant).policy());
  return policies;
}

absl::Status Settings::CheckPool(const std::string& name) const {
  std::vector<std::string> names;
  for (const wire::PoolConfig& pool : config.pools()) {
    if (pool.name() == name) return absl::OkStatus();
    names.push_back(pool.name());
  }
  return absl::InvalidArgumentError(absl::StrCat("there is no pool ", Quote(Abbreviate(name, 80)),
                                                 ". The pools are: ", absl::StrJoin(names, ", ")));
}

}  // namespace steadyhand::planner
