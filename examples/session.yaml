# steadyhand run --local -f examples/session.yaml
# The fields are those of SessionSpec in proto/steadyhand/v1/session.proto. Only `goals` is needed.
goals:
  - task: In the terminal, find out how much disk space is free, and tell me.

# Placed after the system prompt.
instructions: Change nothing on this machine.

model:
  id: claude-sonnet-5-6
  effort: low

desktop:
  # Started before the model's first look. No shell reads a command.
  applications:
    - command: [xterm, -geometry, 100x30]

tools:
  enabled: [computer]  # Also: shell, editor.

limits:
  max_steps: 15
  max_duration: 5m
  max_cost_micros: 500000  # $0.50

# For `sessions --label`, `pause --label` and `cancel --label`.
labels:
  team: operations
