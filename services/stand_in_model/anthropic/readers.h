#pragma once

#include <absl/strings/str_cat.h>

#include "services/stand_in_model/anthropic/request.h"
#include "services/stand_in_model/json/node.h"

// The parts of `ReadRequest`. Each reports what the service would refuse through its node.
namespace steadyhand::stand_in::anthropic {

// What differs between platforms: the version, the betas, the model's id and `stream`.
absl::Status ReadEnvelope(const Headers& headers, const Node& root, const Address& address,
                          Request& request);
// The model of that id, with what it can do on that platform.
absl::Status ChooseModel(const Address& address, const Script& script, Request& request);

// `tools` and `tool_choice`.
void ReadTools(const Node& root, Request& request);
// `system` and `messages`.
void ReadMessages(const Node& root, const ElidedBody& body, Request& request);

// One block of `system` or of a message. A string stands for a text block.
Block ReadBlock(const Node& node, absl::string_view role, const std::string& path,
                const ElidedBody& body, const Request& request);
// Adds an image to the block that is it or holds it.
void ReadImage(const Node& node, const ElidedBody& body, const Request& request, Block& block);
// Notes a `browser_state` block in the result that holds it, and returns it as text.
std::string ReadBrowserState(const Node& node, Block& result);
// The rules that depend on the member that a result answers.
void CheckBrowserResults(const Node& root, const Request& request);
// The rules about all of a request's images together.
void CheckImages(const Node& root, int64_t max_images, Request& request);

// A request for on-demand compaction, and the block that an earlier one returned.
void CheckCompaction(const Node& root, const Request& request);

// Zero if `cache_control` is absent.
absl::Duration ReadCacheMarker(const Node& cache_control);
// Places the request's own marker, and checks the number and order of all of them.
void CheckCacheMarkers(const Node& root, Request& request);

template <typename... Parts>
void Refuse(const Node& node, const Parts&... parts) {
  node.Reject(absl::InvalidArgumentError(absl::StrCat(parts...)));
}

}  // namespace steadyhand::stand_in::anthropic
