#include "services/recorder/sql/settings.h"

#include <libpq-fe.h>

#include <memory>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

namespace steadyhand::sql {

absl::StatusOr<std::string> ConnectionString(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (options == nullptr) {
    return absl::InvalidArgumentError(
        "the database URL is malformed. Its form is postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with special characters percent-encoded");
  }
  // Of two values for a keyword, the later counts.
  std::string result =
      "application_name=steadyhand-recorder connect_timeout=3 tcp_user_timeout=5000 "
      "keepalives_idle=10 keepalives_interval=2 target_session_attrs=primary";
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    absl::StrAppend(&result, " ", option->keyword, "='",
                    absl::StrReplaceAll(option->val, {{"\\", "\\\\"}, {"'", "\\'"}}), "'");
  }
  return result + " client_encoding=UTF8";
}

}  // namespace steadyhand::sql
