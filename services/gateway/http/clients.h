#pragma once

#include <list>
#include <mutex>
#include <thread>

#include <absl/functional/function_ref.h>
#include <absl/time/time.h>

struct mg_connection;

namespace steadyhand::gateway {

class Clients;
class Quota;

// One connection, and what its thread is waiting for from the other end.
class Client {
 public:
  enum class Owes { kNothing, kRequest, kBody, kReading };

  Client(Clients& clients, const mg_connection* connection);
  Client(const Client&) = delete;
  ~Client();

  // Call it again after each piece, to say that the client keeps up. At `deadline`, it is cut off.
  void Await(Owes owes, absl::Time deadline = absl::InfiniteFuture());
  bool was_cut_off() const;
  // Says in which quota its request has a place, if any.
  void CountAgainst(const Quota* quota);

  // -1 once it has been reset.
  int FindSocket() const;

 private:
  friend class Clients;

  Clients& clients_;
  const mg_connection* const connection_;
  // The mutex of `clients_` guards the rest.
  std::list<Client*>::iterator entry_;
  Owes owes_ = Owes::kRequest;
  absl::Time since_;
  absl::Time deadline_ = absl::InfiniteFuture();
  bool cut_off_ = false;
  const Quota* quota_ = nullptr;
};

// A server's connections. Each takes a thread, so while there are too many, those whose clients
// keep them waiting are cut off. Thread-safe.
class Clients {
 public:
  explicit Clients(size_t crowd);

  // For a quota that is full: frees the shares of requests whose bodies only trickle in.
  void CutOffSlowBodies(const Quota& quota);

 private:
  friend class Client;

  void CutOff(absl::FunctionRef<bool(const Client&)> picks);

  std::mutex mutex_;
  std::list<Client*> all_;
  std::jthread watchman_;
};

}  // namespace steadyhand::gateway
