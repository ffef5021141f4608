#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

namespace steadyhand::recorder {

// The last item of a page, by the values that the listing is sorted on. Unlike an offset, it stays
// right while items are added.
struct PagePosition {
  int64_t number = 0;
  std::string name;
};

// `query` is whatever identifies the listing. A token works only with the same.
std::string MakePageToken(const std::string& query, const PagePosition& position);
absl::StatusOr<PagePosition> ParsePageToken(const std::string& query, const std::string& token);

// A request's `page_size`, checked, or the default for 0.
absl::StatusOr<int> PageSize(int requested);

inline constexpr int kMaxPageSize = 1000;
// Keeps a page within the 4 MiB that gRPC clients take by default.
inline constexpr int kMaxPageBytes = 3 << 20;

}  // namespace steadyhand::recorder
