#pragma once

#include <string>

#include <absl/status/statusor.h>
#include <absl/time/time.h>

// How the recorder connects to PostgreSQL, and every timeout between the two.
namespace steadyhand::sql {

// The wait for one of the pool's connections.
inline constexpr absl::Duration kPoolTimeout = absl::Seconds(3);
// One call's work on a connection. It is above the server's own timeouts, and so ends only the
// wait for a server that is frozen or cut off.
inline constexpr absl::Duration kWorkTimeout = absl::Seconds(7);
// The listening connection is tested after this much silence, and has this long to answer.
inline constexpr absl::Duration kPingInterval = absl::Seconds(2);
inline constexpr absl::Duration kPingTimeout = absl::Seconds(3);
inline constexpr absl::Duration kReconnectPause = absl::Milliseconds(100);

// Run on each new connection. The first two settings free the locks of a recorder that is frozen or
// cut off, before those who wait for them give up. Every statement has an index, and a plan that is
// made while the tables are small must still use it later. It is made once, since planning an
// append takes longer than running it. A commit must be durable, on a synchronous standby too, and
// stay so when the server reloads its settings. libpqxx 7 reads only hex.
inline constexpr char kSessionSettings[] = R"sql(
  SET idle_in_transaction_session_timeout = '3s';
  SET tcp_user_timeout = '3s';
  SET lock_timeout = '4s';
  SET statement_timeout = '6s';
  SET tcp_keepalives_idle = '10s';
  SET tcp_keepalives_interval = '2s';
  SET default_transaction_isolation = 'read committed';
  SET client_min_messages = 'warning';
  SET bytea_output = 'hex';
  SET enable_seqscan = off;
  SET plan_cache_mode = force_generic_plan;
  SET jit = off;
  SELECT set_config('synchronous_commit',
                    CASE WHEN given IN ('off', 'local') THEN 'on' ELSE given END, false)
  FROM current_setting('synchronous_commit') AS given)sql";

// libpq's connection string for `url`, with our defaults for what that leaves out. An error does
// not repeat the URL, which may hold a password.
absl::StatusOr<std::string> ConnectionString(const std::string& url);

}  // namespace steadyhand::sql
