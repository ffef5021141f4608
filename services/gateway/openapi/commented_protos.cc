#include "services/gateway/openapi/commented_protos.h"

#include <google/protobuf/descriptor.pb.h>

#include "services/gateway/embedded.h"

namespace steadyhand::gateway {

const google::protobuf::MethodDescriptor& WithComments(
    const google::protobuf::MethodDescriptor& method) {
  static const auto* const protos = [] {
    google::protobuf::FileDescriptorSet files;
    files.ParseFromString(std::string(EmbeddedProtos().at("descriptors")));
    auto* pool = new google::protobuf::DescriptorPool;
    for (const google::protobuf::FileDescriptorProto& file : files.file()) pool->BuildFile(file);
    return pool;
  }();
  return *protos->FindMethodByName(method.full_name());
}

}  // namespace steadyhand::gateway
