#include "services/planner/pool/resolve.h"

#include <netdb.h>

#include <array>
#include <memory>

#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

namespace steadyhand::planner {

absl::StatusOr<std::set<std::string>> ResolveExecutors(const std::string& address) {
  const size_t colon = address.rfind(':');
  const std::string port = address.substr(colon + 1);
  const std::string host(
      absl::StripSuffix(absl::StripPrefix(absl::string_view(address).substr(0, colon), "["), "]"));
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int error = getaddrinfo(host.c_str(), nullptr, &hints, &found);
  if (error != 0 && error != EAI_NONAME && error != EAI_NODATA) {
    return absl::UnavailableError(absl::StrCat("cannot resolve ", host, ": ", gai_strerror(error)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  std::set<std::string> ipv4;
  std::set<std::string> ipv6;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> ip{};
    getnameinfo(entry->ai_addr, entry->ai_addrlen, ip.data(), ip.size(), nullptr, 0,
                NI_NUMERICHOST);
    if (entry->ai_family == AF_INET) {
      ipv4.insert(absl::StrCat(ip.data(), ":", port));
    } else {
      ipv6.insert(absl::StrCat("[", ip.data(), "]:", port));
    }
  }
  // A dual-stack executor must not count twice.
  return ipv4.empty() ? ipv6 : ipv4;
}

}  // namespace steadyhand::planner
