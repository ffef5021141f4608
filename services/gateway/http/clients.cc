#include "services/gateway/http/clients.h"

#include <civetweb.h>
#include <sys/socket.h>

#include <optional>

#include "services/gateway/http/limits.h"
#include "services/gateway/http/sockets.h"
#include "services/lib/base/wait.h"

namespace steadyhand::gateway {
namespace {

constexpr absl::Duration kRoundInterval = absl::Milliseconds(250);

bool IsLongAgo(absl::Time since) { return SteadyNow() - since >= kPatienceInACrowd; }

int SocketOf(const mg_request_info& info, const std::map<Peer, int>& sockets) {
  const auto found = sockets.find({info.remote_addr, info.remote_port});
  return found == sockets.end() ? -1 : found->second;
}

}  // namespace

Client::Client(Clients& clients, const mg_connection* connection)
    : clients_(clients), connection_(connection), since_(SteadyNow()) {
  const std::lock_guard lock(clients_.mutex_);
  entry_ = clients_.all_.insert(clients_.all_.end(), this);
}

Client::~Client() {
  const std::lock_guard lock(clients_.mutex_);
  clients_.all_.erase(entry_);
}

void Client::Await(Owes owes, absl::Time deadline) {
  const std::lock_guard lock(clients_.mutex_);
  owes_ = owes;
  since_ = SteadyNow();
  deadline_ = deadline;
}

bool Client::was_cut_off() const {
  const std::lock_guard lock(clients_.mutex_);
  return cut_off_;
}

void Client::CountAgainst(const Quota* quota) {
  const std::lock_guard lock(clients_.mutex_);
  quota_ = quota;
}

int Client::FindSocket() const {
  const mg_request_info& info = *mg_get_request_info(connection_);
  return SocketOf(info, SocketsAt(info.server_port));
}

Clients::Clients(size_t crowd)
    : watchman_([this, crowd](const std::stop_token& stop) {
        while (Pause(kRoundInterval, stop)) {
          CutOff([&](const Client& client) {
            return SteadyNow() >= client.deadline_ ||
                   (all_.size() > crowd && IsLongAgo(client.since_));
          });
        }
      }) {}

void Clients::CutOffSlowBodies(const Quota& quota) {
  CutOff([&](const Client& client) {
    return client.quota_ == &quota && client.owes_ == Client::Owes::kBody &&
           IsLongAgo(client.since_);
  });
}

void Clients::CutOff(absl::FunctionRef<bool(const Client&)> picks) {
  // While this is held, no socket of a client is closed, and so no descriptor is used again.
  const std::lock_guard lock(mutex_);
  std::optional<std::map<Peer, int>> sockets;
  for (Client* client : all_) {
    if (client->owes_ == Client::Owes::kNothing || !picks(*client)) continue;
    // Null until its thread begins to read.
    const mg_request_info* info = mg_get_request_info(client->connection_);
    if (info == nullptr) continue;
    if (!sockets) sockets = SocketsAt(info->server_port);
    if (const int socket = SocketOf(*info, *sockets); socket >= 0) {
      // One that is sending a body can still be told why.
      shutdown(socket, client->owes_ == Client::Owes::kBody ? SHUT_RD : SHUT_RDWR);
    }
    client->owes_ = Client::Owes::kNothing;
    client->cut_off_ = true;
  }
}

}  // namespace steadyhand::gateway
