#pragma once

#include <absl/strings/string_view.h>

namespace steadyhand::gateway {

// This process's socket that joins `own_port` to that peer, or -1. CivetWeb neither shows its
// sockets nor says when a client has left.
int FindSocket(int own_port, absl::string_view peer_address, int peer_port);

// The port to which a socket is bound, or 0.
int PortOf(int socket);

// Has the kernel notice within a minute that the peer has vanished, and queue little for a slow
// one, whose writer can then choose what is still worth sending.
void TuneForLongUse(int socket);

}  // namespace steadyhand::gateway
