#pragma once

namespace steadyhand::rpc {

// Sends what gRPC and Protocol Buffers would print through our JSON log. Call it before any thread
// starts.
void CaptureLibraryLogs();

}  // namespace steadyhand::rpc
