# The chart replaces the matcher on `release` with the labels that its ServiceMonitor gives.
groups:
  - name: steadyhand
    rules:
      - alert: SteadyhandCannotRecord
        expr: absent(steadyhand_pool_demand{release="this"})
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No planner reaches a recorder and its database, so every session is paused.
      - alert: SteadyhandQueueNotEmptying
        expr: max by (namespace, pool) (steadyhand_queued_sessions{release="this"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Sessions have been waiting for the pool {{ $labels.pool }} for 30 minutes.
      - alert: SteadyhandExecutorsUnreachable
        expr: min by (namespace, pool) (steadyhand_pool_executors{release="this", state="unreachable"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Executors of the pool {{ $labels.pool }} do not answer.
      - alert: SteadyhandSessionsFailing
        expr: |
          sum by (namespace) (increase(steadyhand_sessions_ended_total{release="this", state="failed"}[30m]))
            > 2 + 0.2 * sum by (namespace) (increase(steadyhand_sessions_ended_total{release="this"}[30m]))
        labels: {severity: warning}
        annotations:
          summary: More than a fifth of the sessions of the last 30 minutes failed.
      - alert: SteadyhandModelFailing
        expr: sum by (namespace, fault) (rate(steadyhand_model_failures_total{release="this"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Calls to the model API keep failing ({{ $labels.fault }}).
      - alert: SteadyhandGatewayFailing
        expr: sum by (namespace) (rate(steadyhand_http_requests_total{release="this", code=~"5.."}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The gateway keeps answering with server errors.
      - alert: SteadyhandScalerFailing
        expr: |
          max by (namespace) (steadyhand_scaler_elected{release="this"}) == 0
            or sum by (namespace) (rate(steadyhand_scaler_errors_total{release="this"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No planner can scale the pools. Their logs give the Kubernetes API's answer.
