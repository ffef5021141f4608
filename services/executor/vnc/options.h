#pragma once

#include <filesystem>
#include <string>

#include <absl/time/time.h>

namespace steadyhand::executor {

// How to reach a VNC server. The files are read for each connection, so they can be replaced.
struct VncOptions {
  // HOST:PORT, with an IPv6 address in brackets.
  std::string address;
  // If set, a server that asks for no password is refused.
  std::filesystem::path password_file;
  // If set, only TLS will do, with a certificate for HOST from one of these authorities.
  std::filesystem::path ca_file;
  // For a server that asks for a client's certificate.
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;
  // The time that each key or pointer event gets. QEMU passes a key event on every 10 ms.
  absl::Duration key_interval = absl::Milliseconds(12);
  // How many different keys and characters the server can add to a US keyboard. QEMU: none.
  int spare_keys = 0;
  bool has_clipboard = true;
  // A server that is silent for this long counts as lost.
  absl::Duration reply_timeout = absl::Seconds(10);
};

}  // namespace steadyhand::executor
