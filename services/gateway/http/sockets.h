#pragma once

#include <map>
#include <string>
#include <utility>

namespace steadyhand::gateway {

// An address and a port.
using Peer = std::pair<std::string, int>;

// This process's sockets that join `own_port` to a peer. CivetWeb neither shows its sockets nor
// says when a client has left.
std::map<Peer, int> SocketsAt(int own_port);

// The port to which a socket is bound, or 0.
int PortOf(int socket);

// Has the kernel notice within a minute that the peer has vanished, and queue little for a slow
// one, whose writer can then choose what is still worth sending.
void TuneForLongUse(int socket);

}  // namespace steadyhand::gateway
