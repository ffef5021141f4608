steadyhand_library(planner_webhooks
  PUBLIC planner_http planner_journal PRIVATE planner_settings OpenSSL::Crypto)
