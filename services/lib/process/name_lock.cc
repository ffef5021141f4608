#include "services/lib/process/name_lock.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace steadyhand::process {

UniqueFd LockName(std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  UniqueFd lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(lock.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return {};
  return lock;
}

}  // namespace steadyhand::process
