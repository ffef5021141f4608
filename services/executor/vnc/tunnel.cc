#include "services/executor/vnc/tunnel.h"

#include <sys/socket.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "services/executor/vnc/inspector.h"
#include "services/executor/vnc/wire.h"
#include "services/lib/base/big_endian.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::executor::vnc {
namespace {

// RFB's security types, and VeNCrypt's.
constexpr uint32_t kOpen = 1;
constexpr uint32_t kPassword = 2;
constexpr uint32_t kVencrypt = 19;
constexpr uint32_t kX509Open = 260;
constexpr uint32_t kX509Password = 261;

constexpr size_t kVersionBytes = 12;
constexpr uint32_t kLongestReason = 500;
// libgvnc loses bytes whenever its socket is full, and by default the longest cut text fills it.
// Linux's usual cap on this still leaves room for 350 KiB.
constexpr int kEntranceBytes = 1 << 20;

using SecurityTypes = std::vector<uint32_t>;

std::string VersionLine(int minor) { return absl::StrFormat("RFB 003.%03d\n", minor); }

absl::StatusOr<uint32_t> ReadNumber(Wire& wire, size_t bytes) {
  ASSIGN_OR_RETURN(const std::string text, wire.Read(bytes));
  return static_cast<uint32_t>(FromBigEndian(text));
}

absl::StatusOr<SecurityTypes> ReadTypes(Wire& wire, uint32_t count, size_t bytes_each) {
  SecurityTypes types(count);
  for (uint32_t& type : types) {
    ASSIGN_OR_RETURN(type, ReadNumber(wire, bytes_each));
  }
  return types;
}

std::string SecurityName(uint32_t type) {
  switch (type) {
    case kOpen:
      return "no security";
    case kPassword:
      return "a password without TLS";
    case kVencrypt:
      return "TLS";
    case kX509Open:
      return "TLS with a certificate and no password";
    case kX509Password:
      return "TLS with a certificate and a password";
    default:
      return absl::StrCat("security type ", type);
  }
}

absl::Status Require(uint32_t wanted, const SecurityTypes& offered) {
  if (std::ranges::count(offered, wanted) > 0) return absl::OkStatus();
  const auto name = [](std::string* out, uint32_t type) { *out += SecurityName(type); };
  return absl::PermissionDeniedError(absl::StrCat("the executor is set up for ",
                                                  SecurityName(wanted), ", but the server offers ",
                                                  absl::StrJoin(offered, ", or ", name)));
}

// Returns 3, 7 or 8.
absl::StatusOr<int> AgreeOnVersion(Wire& wire) {
  ASSIGN_OR_RETURN(const std::string line, wire.Read(kVersionBytes));
  int major = 0;
  int minor = 0;
  if (std::sscanf(line.c_str(), "RFB %3d.%3d", &major, &minor) != 2 || major < 3)
    return absl::FailedPreconditionError("it does not speak VNC, and began with " + Quote(line));
  minor = major > 3 || minor >= 8 ? 8 : minor == 7 ? 7 : 3;
  RETURN_IF_ERROR(wire.Write(VersionLine(minor)));
  return minor;
}

absl::Status ChooseSecurity(Wire& wire, int minor, uint32_t wanted) {
  // Under 3.3 the server names one type. Later it counts those that it offers.
  ASSIGN_OR_RETURN(const uint32_t first, ReadNumber(wire, minor == 3 ? 4 : 1));
  if (first == 0) {
    ASSIGN_OR_RETURN(const uint32_t size, ReadNumber(wire, 4));
    ASSIGN_OR_RETURN(const std::string reason, wire.Read(std::min(size, kLongestReason)));
    return absl::UnavailableError("it turned the connection down: " + Quote(reason));
  }
  if (minor == 3) return Require(wanted, {first});
  ASSIGN_OR_RETURN(const SecurityTypes offered, ReadTypes(wire, first, 1));
  RETURN_IF_ERROR(Require(wanted, offered));
  return wire.Write(ToBigEndian(wanted, 1));
}

absl::Status ChooseVencrypt(Wire& wire, uint32_t wanted) {
  constexpr uint32_t kVersion = 0x0002;
  constexpr char kOtherVersion[] = "it does not speak VeNCrypt 0.2";
  ASSIGN_OR_RETURN(const uint32_t highest, ReadNumber(wire, 2));
  if (highest < kVersion) return absl::FailedPreconditionError(kOtherVersion);
  RETURN_IF_ERROR(wire.Write(ToBigEndian(kVersion, 2)));
  ASSIGN_OR_RETURN(const uint32_t objection, ReadNumber(wire, 1));
  if (objection != 0) return absl::FailedPreconditionError(kOtherVersion);
  ASSIGN_OR_RETURN(const uint32_t count, ReadNumber(wire, 1));
  ASSIGN_OR_RETURN(const SecurityTypes offered, ReadTypes(wire, count, 4));
  RETURN_IF_ERROR(Require(wanted, offered));
  RETURN_IF_ERROR(wire.Write(ToBigEndian(wanted, 4)));
  ASSIGN_OR_RETURN(const uint32_t ready, ReadNumber(wire, 1));
  return ready == 1 ? absl::OkStatus() : absl::UnavailableError("it could not start TLS");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Tunnel>> Tunnel::Open(
    const VncOptions& options, absl::Time deadline, const std::stop_token& stop,
    std::function<void(const absl::Status&)> on_breach) {
  ASSIGN_OR_RETURN(Wire wire, Wire::Dial(options, deadline, stop));
  ASSIGN_OR_RETURN(int minor, AgreeOnVersion(wire));
  const uint32_t inner = options.password_file.empty() ? kOpen : kPassword;
  RETURN_IF_ERROR(ChooseSecurity(wire, minor, options.ca_file.empty() ? inner : kVencrypt));
  if (!options.ca_file.empty()) {
    RETURN_IF_ERROR(ChooseVencrypt(wire, inner == kOpen ? kX509Open : kX509Password));
    RETURN_IF_ERROR(wire.StartTls(options));
    // Inside TLS a verdict follows even without a password, as otherwise only under 3.8.
    if (inner == kOpen) minor = 8;
  }

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0)
    return absl::ErrnoToStatus(errno, "cannot make a socket");
  setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &kEntranceBytes, sizeof kEntranceBytes);
  auto tunnel = std::make_unique<Tunnel>();
  tunnel->entrance_.Reset(ends[0]);
  tunnel->relayed_.Reset(ends[1]);
  // The client goes through the steps above once more, and its answers go nowhere.
  tunnel->relay_ = std::jthread([&self = *tunnel, wire = std::move(wire),
                                 on_breach = std::move(on_breach), minor, inner]() mutable {
    const std::string offer =
        minor == 3 ? ToBigEndian(inner, 4) : ToBigEndian(1, 1) + ToBigEndian(inner, 1);
    Inspector inspector(minor, inner == kPassword);
    const auto admits = [&](absl::string_view bytes) {
      const absl::Status verdict = inspector.Inspect(bytes);
      if (!verdict.ok() && on_breach) on_breach(verdict);
      if (inspector.TakeEmptyUpdate()) self.saw_empty_update_ = true;
      return verdict.ok();
    };
    wire.Relay(self.relayed_, VersionLine(minor) + offer, kVersionBytes + (minor == 3 ? 0 : 1),
               admits);
    self.Close();
  });
  return tunnel;
}

void Tunnel::Close() const { shutdown(relayed_.get(), SHUT_RDWR); }

}  // namespace steadyhand::executor::vnc
