#pragma once

#include <string>

#include "services/lib/session/wire.h"

namespace steadyhand::planner {

inline wire::SessionKey MakeKey(const std::string& tenant, const std::string& name) {
  wire::SessionKey key;
  key.set_tenant(tenant);
  key.set_name(name);
  return key;
}

inline bool IsSame(const wire::SessionKey& a, const wire::SessionKey& b) {
  return a.name() == b.name() && a.tenant() == b.tenant();
}

// Equal for equal keys, and fit for a map.
inline std::string IdOf(const wire::SessionKey& key) { return key.name() + '@' + key.tenant(); }

}  // namespace steadyhand::planner
