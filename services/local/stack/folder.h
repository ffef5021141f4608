#pragma once

#include <filesystem>
#include <string>

#include <absl/status/statusor.h>

#include "services/lib/base/unique_fd.h"

namespace steadyhand::local {

inline constexpr char kPlannerVariable[] = "STEADYHAND_PLANNER";
inline constexpr char kRecorderVariable[] = "STEADYHAND_RECORDER";
inline constexpr char kApiKeyVariable[] = "STEADYHAND_API_KEY";
inline constexpr char kGatewayVariable[] = "STEADYHAND_GATEWAY";

// Where callers reach a stack. Replicas' addresses are joined by commas, as `rpc::Dial` takes them.
struct Endpoints {
  std::string planner;
  std::string recorder;
  // The bootstrap key.
  std::string api_key;
  // "http://127.0.0.1:PORT", or empty if there is none.
  std::string gateway;
};

// The folder of a local stack, which need not be running.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path env_file() const { return path_ / "env"; }
  std::filesystem::path trust() const { return path_ / "trust"; }
  std::filesystem::path api_key_file() const { return trust() / "api-key"; }
  std::filesystem::path sealing_key_file() const { return trust() / "sealing-key"; }
  std::filesystem::path signing_key_file() const { return trust() / "signing-key.pem"; }
  // The public half of every signing key that the stack has had.
  std::filesystem::path public_keys_file() const { return path_ / "signing.pub"; }
  // Of "planner", "recorder" or "executor".
  std::filesystem::path TlsDirOf(const std::string& service) const { return trust() / service; }
  std::filesystem::path DataOf(const std::string& process) const { return path_ / process; }
  std::filesystem::path PidFileOf(const std::string& process) const;
  std::filesystem::path LogOf(const std::string& process) const;

  // Makes the folder ready for a new stack, and keeps others out while the result is open.
  // ALREADY_EXISTS: another stack has it.
  absl::StatusOr<UniqueFd> Claim() const;
  bool IsClaimed() const;
  bool HasHistory() const;

  // Writes the env file, whose presence says that the stack is ready. Only this user can
  // read it.
  absl::Status Publish(const Endpoints& endpoints) const;
  void Withdraw() const;
  // Reads it. UNAVAILABLE unless a stack is running here and ready.
  absl::StatusOr<Endpoints> FindEndpoints() const;

 private:
  std::filesystem::path lock_file() const { return path_ / "run" / "lock"; }

  std::filesystem::path path_;
};

}  // namespace steadyhand::local
