#include "services/recorder/export/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/evidence/digest.h"

namespace steadyhand::recorder {

TarWriter::TarWriter(ByteSink send, absl::Time time)
    : send_(send), time_(time), archive_(archive_write_new(), archive_write_free) {
  const auto write = [](archive*, void* self, const void* data, size_t size) {
    static_cast<TarWriter*>(self)->Buffer({static_cast<const char*>(data), size});
    return static_cast<la_ssize_t>(size);
  };
  // A failure here shows in the first call that writes.
  archive_write_set_format_pax_restricted(archive_.get());
  archive_write_set_bytes_per_block(archive_.get(), 0);
  archive_write_open(archive_.get(), this, nullptr, write, nullptr);
}

// libarchive would go on to pad what is unfinished, and end it like a whole archive.
TarWriter::~TarWriter() { sent_.Update(absl::CancelledError()); }

void TarWriter::Buffer(absl::string_view bytes) {
  while (sent_.ok() && !bytes.empty()) {
    const absl::string_view part = bytes.substr(0, kPieceBytes - piece_.size());
    absl::StrAppend(&piece_, part);
    bytes.remove_prefix(part.size());
    if (piece_.size() < kPieceBytes) return;
    sent_ = send_(piece_);
    piece_.clear();
  }
}

absl::Status TarWriter::Check(bool succeeded) const {
  if (succeeded) return sent_;
  return absl::InternalError(
      absl::StrCat("cannot write the archive: ",
                   absl::NullSafeStringView(archive_error_string(archive_.get()))));
}

absl::StatusOr<std::string> TarWriter::Add(const std::string& name, int64_t size,
                                           absl::FunctionRef<absl::Status(ByteSink)> write) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0600);
  archive_entry_set_size(entry.get(), size);
  archive_entry_set_mtime(entry.get(), absl::ToTimeT(time_), 0);
  RETURN_IF_ERROR(Check(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK));
  evidence::Digest digest;
  int64_t written = 0;
  RETURN_IF_ERROR(write([&](absl::string_view bytes) {
    digest.Add(bytes);
    written += std::ssize(bytes);
    return Check(archive_write_data(archive_.get(), bytes.data(), bytes.size()) >= 0);
  }));
  if (written == size) return digest.Finish();
  return absl::AbortedError(absl::StrCat(name, " came to ", written, " bytes in place of ", size,
                                         ": the record changed during the export"));
}

absl::StatusOr<std::string> TarWriter::Add(const std::string& name, absl::string_view bytes) {
  return Add(name, std::ssize(bytes), [&](ByteSink sink) { return sink(bytes); });
}

absl::Status TarWriter::Finish() {
  RETURN_IF_ERROR(Check(archive_write_close(archive_.get()) == ARCHIVE_OK));
  return piece_.empty() ? absl::OkStatus() : send_(piece_);
}

}  // namespace steadyhand::recorder
