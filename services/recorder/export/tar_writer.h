#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

struct archive;

namespace steadyhand::recorder {

// Takes the next bytes of something.
using ByteSink = absl::FunctionRef<absl::Status(absl::string_view)>;

// Streams a tar archive. One that is dropped before `Finish` sends nothing more.
class TarWriter {
 public:
  static constexpr size_t kPieceBytes = 256 << 10;

  // `send` gets pieces of at most `kPieceBytes`, and outlives this. Each member is dated `time`.
  TarWriter(ByteSink send, absl::Time time);
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;
  ~TarWriter();

  // Adds a file of what `write` gives, and returns its digest. ABORTED unless that is `size` bytes.
  absl::StatusOr<std::string> Add(const std::string& name, int64_t size,
                                  absl::FunctionRef<absl::Status(ByteSink)> write);
  absl::StatusOr<std::string> Add(const std::string& name, absl::string_view bytes);
  absl::Status Finish();

 private:
  void Buffer(absl::string_view bytes);
  absl::Status Check(bool succeeded) const;

  const ByteSink send_;
  const absl::Time time_;
  std::string piece_;
  // The first failure of `send_`.
  absl::Status sent_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace steadyhand::recorder
