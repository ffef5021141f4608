#include "services/lib/rpc/library_logs.h"

#include <string>

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>

#include "services/lib/base/log.h"

namespace steadyhand::rpc {
namespace {

void LogForGrpc(gpr_log_func_args* entry) {
  if (entry->severity == GPR_LOG_SEVERITY_ERROR) {
    LogWarning("gRPC reports", {{"error", entry->message}});
  } else {
    LogInfo("gRPC reports", {{"detail", entry->message}});
  }
}

void LogForProtobuf(google::protobuf::LogLevel /*level*/, const char* /*file*/, int /*line*/,
                    const std::string& message) {
  LogWarning("Protocol Buffers reports", {{"error", message}});
}

}  // namespace

void CaptureLibraryLogs() {
  gpr_set_log_function(LogForGrpc);
  google::protobuf::SetLogHandler(LogForProtobuf);
}

}  // namespace steadyhand::rpc
