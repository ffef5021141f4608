#include "services/lib/base/environment.h"

#include <cstdlib>

#include <absl/strings/ascii.h>

#include "services/lib/base/byte_order_mark.h"

namespace steadyhand {

std::string Variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) return "";
  return std::string(absl::StripAsciiWhitespace(value + ByteOrderMarkLength(value)));
}

}  // namespace steadyhand
