#pragma once

#include <cstdint>

#include <absl/time/time.h>

#include "steadyhand/v1/session.pb.h"

namespace steadyhand::bench {

// Number `index` of `count` sessions that are spread evenly over the year before `now`. It depends
// on nothing else. The queries in ../queries.py rely on its mix:
//  - Each common trait has the same share at any count.
//  - Exactly 20 sessions, spread over the year, have all the rare traits.
//  - The newest 30 have not ended.
//  - Those of the team "payables" never have the word "shipment", though both are common.
v1::Session SessionOfTheYear(int64_t index, int64_t count, absl::Time now);

}  // namespace steadyhand::bench
