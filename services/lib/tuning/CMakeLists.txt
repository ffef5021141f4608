steadyhand_library(tuning PRIVATE absl::synchronization)
