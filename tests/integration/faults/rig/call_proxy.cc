#include "tests/integration/faults/rig/call_proxy.h"

#include <fstream>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/empty.pb.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/method_handler.h>

#include "services/lib/rpc/client.h"
#include "services/lib/rpc/server.h"
#include "services/lib/session/wire.h"
#include "steadyhand/internal/v1/journal.pb.h"
#include "tests/integration/faults/rig/connect.h"
#include "tests/support/checks.h"

namespace steadyhand::testing {
namespace {

// Keeps the fields that it does not know, and so carries any message.
using Opaque = google::protobuf::Empty;

// Which of the programs has a socket with that local port.
Program* OwnerOfPort(int port, const std::vector<Program*>& programs) {
  constexpr int kLocalAddress = 1;
  constexpr int kInode = 9;
  std::set<std::string> sockets;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream lines(table);
    const std::string suffix = absl::StrFormat(":%04X", port);
    for (std::string line; std::getline(lines, line);) {
      if (!absl::StrContains(line, suffix)) continue;
      const std::vector<std::string> cells = absl::StrSplit(line, ' ', absl::SkipEmpty());
      if (cells.at(kLocalAddress).ends_with(suffix))
        sockets.insert("socket:[" + cells.at(kInode) + "]");
    }
  }
  for (Program* program : programs) {
    std::error_code gone;
    for (std::filesystem::directory_iterator
             fd(absl::StrCat("/proc/", program->pid(), "/fd"), gone),
         end;
         fd != end; fd.increment(gone)) {
      if (sockets.contains(std::filesystem::read_symlink(*fd, gone))) return program;
    }
  }
  return nullptr;
}

std::set<std::string> BoundariesOf(const std::string& side, const std::string& method,
                                   const Opaque& request) {
  wire::AppendTogetherRequest group;
  if (method == "Append") {
    group.add_appends()->ParseFromString(request.SerializeAsString());
  } else if (method == "AppendTogether") {
    group.ParseFromString(request.SerializeAsString());
  }
  std::set<std::string> boundaries = {side + " " + method};
  for (const wire::AppendRequest& append : group.appends()) {
    boundaries.insert(side + " Append");
    for (const std::string& bytes : append.events()) {
      v1::Event event;
      if (!event.ParseFromString(bytes)) continue;
      boundaries.insert(absl::StrCat(
          side, " Append ", v1::Event::descriptor()->FindFieldByNumber(event.kind_case())->name()));
    }
  }
  return boundaries;
}

}  // namespace

// On the wire a unary call is a stream of one answer, so one handler serves every method.
class CallProxy::Service : public grpc::Service {
 public:
  Service(Network& network, Options options)
      : network_(network), options_(std::move(options)), channel_(Connect(options_.target)) {
    const auto* service =
        google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(options_.service);
    for (int i = 0; i < service->method_count(); ++i) {
      const google::protobuf::MethodDescriptor* method = service->method(i);
      const std::string& path =
          paths_.emplace_back(absl::StrCat("/", options_.service, "/", method->name()));
      const auto handle = [this, method, &path](Service*, grpc::ServerContext* context,
                                                const Opaque* request,
                                                grpc::ServerWriter<Opaque>* writer) {
        return rpc::ToGrpc(Forward(*method, path, *context, *request, *writer));
      };
      AddMethod(new grpc::internal::RpcServiceMethod(
          path.c_str(), kStream,
          new grpc::internal::ServerStreamingHandler<Service, Opaque, Opaque>(handle, this)));
    }
    server_ = Must(rpc::Server::Start({.address = options_.listen}, {this}));
  }

 private:
  static constexpr auto kStream = grpc::internal::RpcMethod::SERVER_STREAMING;

  absl::Status Forward(const google::protobuf::MethodDescriptor& method, const std::string& path,
                       const grpc::ServerContext& incoming, const Opaque& request,
                       grpc::ServerWriter<Opaque>& writer) {
    Passage passage{BoundariesOf("before", method.name(), request), CallerAt(incoming.peer()),
                    options_.callee};
    const absl::StatusOr<bool> delayed = network_.Carry(passage);
    if (!delayed.ok()) return delayed.status();
    // A message that was delayed arrives even if its sender has given up on it.
    auto outgoing = grpc::ClientContext::FromServerContext(incoming);
    if (*delayed && !method.server_streaming()) {
      outgoing = std::make_unique<grpc::ClientContext>();
      outgoing->set_deadline(absl::ToChronoTime(absl::Now() + rpc::kCallTimeout));
    }
    const std::unique_ptr<grpc::ClientReader<Opaque>> reader(
        grpc::internal::ClientReaderFactory<Opaque>::Create(channel_.get(), {path.c_str(), kStream},
                                                            outgoing.get(), request));

    passage.boundaries = BoundariesOf("after", method.name(), request);
    Opaque item;
    while (reader->Read(&item) && method.server_streaming()) {
      if (network_.Carry(passage).ok() && writer.Write(item)) continue;
      outgoing->TryCancel();
      reader->Finish();
      return absl::UnavailableError("the stream is cut");
    }
    passage.answer = rpc::FromGrpc(reader->Finish());
    if (const auto carried = network_.Carry(passage); !carried.ok()) return carried.status();
    if (passage.answer.ok() && !method.server_streaming()) writer.Write(item);
    return passage.answer;
  }

  Program* CallerAt(const std::string& peer) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = callers_.try_emplace(peer);
    if (is_new)
      entry->second = OwnerOfPort(std::stoi(peer.substr(peer.rfind(':') + 1)), options_.callers);
    return entry->second;
  }

  Network& network_;
  const Options options_;
  const std::shared_ptr<grpc::Channel> channel_;
  std::list<std::string> paths_;
  std::mutex mutex_;
  std::map<std::string, Program*> callers_;
  std::unique_ptr<rpc::Server> server_;
};

CallProxy::CallProxy(Network& network, Options options)
    : service_(std::make_unique<Service>(network, std::move(options))) {}

CallProxy::~CallProxy() = default;

}  // namespace steadyhand::testing
