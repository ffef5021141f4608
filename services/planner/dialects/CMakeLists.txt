# Pure, apart from reading blobs: what is said to a model, and not where or how.
steadyhand_library(planner_dialects PUBLIC planner_models json PRIVATE OpenSSL::Crypto)
