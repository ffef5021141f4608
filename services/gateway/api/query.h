#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/descriptor.h>

// A request, written as the query of a GET.
namespace steadyhand::gateway {

struct QueryParameter {
  // "filter.createdSince", which may also be written "filter.created_since".
  std::string name;
  std::string snake_name;
  // The fields that lead from the request to the one that it sets, which is last.
  std::vector<const google::protobuf::FieldDescriptor*> path;
};

// One for each field that a query can reach, at any depth. It cannot hold a list of messages.
std::vector<QueryParameter> QueryParametersOf(const google::protobuf::Descriptor& request);

// A repeated field's parameter is repeated, and a map's is written NAME[KEY].
absl::StatusOr<std::string> QueryAsJson(
    const google::protobuf::Descriptor& request,
    const std::vector<std::pair<std::string, std::string>>& query);

}  // namespace steadyhand::gateway
