# steadyhand up --dir stack --config examples/planner.yaml
# The fields are those of PlannerConfig in proto/steadyhand/internal/v1/config.proto.

# For a session that names no model.
default_model: claude-sonnet-5-6

# Adds a model to the built-in table, or changes one that is there.
models:
  - id: gateway-sonnet
    like: claude-sonnet-5-6  # Supplies every field that is not given here.
    max_images: 50

default_tenant:
  max_running: 20
  max_queued: 1000

timers:
  # How long an executor may stay unreachable before its session fails.
  executor_patience: 90s
