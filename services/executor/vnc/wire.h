#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>
#include <openssl/bio.h>

#include "services/executor/vnc/options.h"
#include "services/lib/base/unique_fd.h"

namespace steadyhand::executor::vnc {

// INVALID_ARGUMENT unless the address is well-formed and the files of TLS can be used.
absl::Status CheckWireOptions(const VncOptions& options);

// A TCP connection to the server, which can be turned into a TLS one. Not thread-safe.
class Wire {
 public:
  // The deadline and the stop request also hold for all that is done before `Relay`.
  static absl::StatusOr<Wire> Dial(const VncOptions& options, absl::Time deadline,
                                   std::stop_token stop);

  absl::StatusOr<std::string> Read(size_t size);
  absl::Status Write(absl::string_view bytes);
  // PERMISSION_DENIED unless the server shows a certificate for its name from the options' CA.
  absl::Status StartTls(const VncOptions& options);

  // Carries bytes both ways until either side closes. `local` first gets `greeting`, and the first
  // `unwanted` bytes that it sends are dropped. It also ends when `admits` refuses what the server
  // has sent.
  void Relay(const UniqueFd& local, std::string greeting, size_t unwanted,
             const std::function<bool(absl::string_view)>& admits);

 private:
  struct FreeChain {
    void operator()(BIO* chain) const { BIO_free_all(chain); }
  };

  Wire(absl::Time deadline, std::stop_token stop) : deadline_(deadline), stop_(std::move(stop)) {}

  absl::Status AwaitSocket(short events) const;
  // After a call on the stream has come to nothing: OK once it is worth another try.
  absl::Status AwaitRetry() const;

  absl::Time deadline_;
  std::stop_token stop_;
  UniqueFd socket_;
  std::unique_ptr<BIO, FreeChain> stream_;
};

}  // namespace steadyhand::executor::vnc
