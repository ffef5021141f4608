#pragma once

#include <string>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/descriptor.h>

namespace steadyhand::gateway {

// The same method with its proto's comments, which the descriptors of generated code lack.
const google::protobuf::MethodDescriptor& WithComments(
    const google::protobuf::MethodDescriptor& method);

// The comment above anything that such a method leads to, on one line.
template <typename Descriptor>
std::string CommentOf(const Descriptor& descriptor) {
  google::protobuf::SourceLocation location;
  descriptor.GetSourceLocation(&location);
  std::string comment = absl::StrReplaceAll(location.leading_comments, {{"\n", " "}});
  absl::RemoveExtraAsciiWhitespace(&comment);
  return comment;
}

}  // namespace steadyhand::gateway
