#pragma once

// The labels that `steadyhand batch` gives each session.
namespace steadyhand {

inline constexpr char kBatchLabel[] = "batch";
// The row's key, for people.
inline constexpr char kBatchRowLabel[] = "batch-row";
// A digest of the row's values, which shows a later edit.
inline constexpr char kBatchValuesLabel[] = "batch-values";

}  // namespace steadyhand
