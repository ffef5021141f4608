#include "services/gateway/openapi/commented_protos.h"

#include <cstdlib>

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "services/gateway/embedded.h"

namespace steadyhand::gateway {
namespace {

namespace pb = google::protobuf;

class EmbeddedTree final : public pb::compiler::SourceTree {
 public:
  pb::io::ZeroCopyInputStream* Open(const std::string& path) override {
    const auto file = files_.find(path);
    if (file == files_.end()) return nullptr;
    return new pb::io::ArrayInputStream(file->second.data(), static_cast<int>(file->second.size()));
  }

 private:
  const EmbeddedFiles files_ = EmbeddedProtos();
};

struct ParsedProtos {
  EmbeddedTree tree;
  // For the types that come with Protocol Buffers.
  pb::DescriptorPoolDatabase built_in{*pb::DescriptorPool::generated_pool()};
  pb::compiler::SourceTreeDescriptorDatabase database{&tree, &built_in};
  pb::DescriptorPool pool{&database};
};

}  // namespace

const pb::MethodDescriptor& WithComments(const pb::MethodDescriptor& method) {
  static const auto* const protos = new ParsedProtos;
  // The build compiled these very files.
  if (protos->pool.FindFileByName(method.file()->name()) == nullptr) std::abort();
  return *protos->pool.FindMethodByName(method.full_name());
}

}  // namespace steadyhand::gateway
