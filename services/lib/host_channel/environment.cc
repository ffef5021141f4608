#include "services/lib/host_channel/environment.h"

namespace steadyhand::host_channel {

process::Environment InheritedEnvironment(bool attached) {
  process::Environment all = process::CurrentEnvironment();
  process::Environment inherited;
  for (const char* name : {"PATH", "LANG", "TZ", "http_proxy", "https_proxy", "all_proxy",
                           "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}) {
    inherited.insert(all.extract(name));
  }
  if (attached) {
    for (const char* name : {"HOME", "XAUTHORITY"}) inherited.insert(all.extract(name));
  }
  return inherited;
}

}  // namespace steadyhand::host_channel
