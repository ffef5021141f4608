#include "clients/cli/evidence/contents.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <set>
#include <vector>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/evidence/digest.h"
#include "services/lib/evidence/format.h"
#include "services/lib/rpc/wire_shape.h"
#include "services/lib/session/blobs.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kMaxMembers = 1'000'000;
constexpr size_t kMaxNameBytes = 100;
constexpr int64_t kMaxUnpackedBytes = int64_t{64} << 30;
// For one event, and for all of `Contents::kept` together.
constexpr size_t kMaxHeldBytes = 128 << 20;
constexpr rpc::ShapeLimits kEventShape = {.values = 2'000'000, .depth = 100};
// A longer digest is wrong in any case.
constexpr size_t kMaxDigestBytes = 65;

absl::Status Exceeds(absl::string_view what, int64_t limit) {
  return absl::DataLossError(absl::StrCat("it exceeds the limit of ", limit, " ", what));
}

// 0 unless it is the name of an event's member.
int64_t EventNumber(const std::string& name) {
  int64_t number = 0;
  const absl::string_view digits = absl::StripSuffix(absl::StripPrefix(name, "events/"), ".pb");
  const bool valid = absl::SimpleAtoi(digits, &number) && number > 0;
  return valid && evidence::EventMember(number) == name ? number : 0;
}

bool IsKept(const std::string& name) {
  return name.starts_with("ledger/") || name == evidence::kManifestMember ||
         name == evidence::kManifestSignatureMember || name == evidence::kEventDigestsMember;
}

class ContentsReader {
 public:
  absl::StatusOr<Contents> Read(int file) && {
    archive_read_support_format_tar(archive_.get());
    archive_read_support_filter_gzip(archive_.get());
    // Or members could hide behind the archive's end, where `tar -i` finds them.
    archive_read_set_options(archive_.get(), "tar:read_concatenated_archives");
    if (archive_read_open_fd(archive_.get(), file, buffer_.size()) != ARCHIVE_OK) return Damaged();
    // Layers multiply, and libarchive skips any amount of padding without a word.
    if (archive_filter_count(archive_.get()) > 2) return Exceeds("layer of gzip", 1);
    for (size_t count = 0; count <= kMaxMembers; ++count) {
      archive_entry* entry = nullptr;
      const int result = archive_read_next_header(archive_.get(), &entry);
      if (result == ARCHIVE_EOF) return std::move(contents_);
      if (result != ARCHIVE_OK) return Damaged();
      RETURN_IF_ERROR(AddMember(entry));
    }
    return Exceeds("members", kMaxMembers);
  }

 private:
  absl::Status Damaged() const {
    return absl::DataLossError(
        absl::StrCat("it is cut off, damaged or no tar archive: ",
                     absl::NullSafeStringView(archive_error_string(archive_.get()))));
  }

  absl::Status AddMember(archive_entry* entry) {
    const absl::string_view path = absl::NullSafeStringView(archive_entry_pathname(entry));
    const std::string name(absl::StripPrefix(path, "./"));
    const auto refuse = [&](absl::string_view why) {
      return absl::DataLossError(absl::StrCat(Quote(Abbreviate(name, kMaxNameBytes)), why));
    };
    if (archive_entry_filetype(entry) == AE_IFDIR) {
      const absl::string_view folder = absl::StripSuffix(name, "/");
      const bool known = name.empty() || folder == "." || folder == "events" || folder == "blobs" ||
                         folder == "ledger";
      return known ? absl::OkStatus() : refuse(" was added: an export has no such folder");
    }
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
      return refuse(" is a link or a special file");
    }
    if (name.size() > kMaxNameBytes) return refuse(" was added: an export has no such member");
    if (!names_.insert(name).second) return refuse(" is in it twice");
    if (const int64_t number = EventNumber(name)) return AddEvent(number);
    if (absl::string_view sha256 = name; absl::ConsumePrefix(&sha256, "blobs/")) {
      ASSIGN_OR_RETURN(contents_.blobs[std::string(sha256)], ReadData(nullptr, 0));
      return absl::OkStatus();
    }
    std::string* const bytes = IsKept(name) ? &contents_.kept[name] : nullptr;
    ASSIGN_OR_RETURN(contents_.files[name], ReadData(bytes, kMaxHeldBytes - kept_bytes_));
    if (bytes != nullptr) kept_bytes_ += bytes->size();
    return absl::OkStatus();
  }

  // Returns the member's digest. Also puts it in `bytes`, unless that is null.
  absl::StatusOr<std::string> ReadData(std::string* bytes, size_t room) {
    while (true) {
      const la_ssize_t count = archive_read_data(archive_.get(), buffer_.data(), buffer_.size());
      if (count < 0) return Damaged();
      if (count == 0) return digest_.Finish();
      unpacked_bytes_ += count;
      if (unpacked_bytes_ > kMaxUnpackedBytes) return Exceeds("bytes", kMaxUnpackedBytes);
      digest_.Add({buffer_.data(), static_cast<size_t>(count)});
      if (bytes == nullptr) continue;
      if (bytes->size() + count > room) {
        return Exceeds("bytes for an event, or for the ledger and the manifest", kMaxHeldBytes);
      }
      bytes->append(buffer_.data(), count);
    }
  }

  absl::Status AddEvent(int64_t number) {
    std::string bytes;
    Contents::Event& facts = contents_.events[number];
    ASSIGN_OR_RETURN(facts.hash, ReadData(&bytes, kMaxHeldBytes));
    if (const absl::Status shape =
            rpc::CheckWireShape(bytes, *v1::Event::descriptor(), kEventShape);
        !shape.ok()) {
      return absl::DataLossError(
          absl::StrCat(evidence::EventMember(number), ": ", shape.message()));
    }
    v1::Event event;
    if (!event.ParseFromString(bytes)) return absl::OkStatus();
    facts.sequence = event.sequence();
    facts.previous_hash = event.previous_hash().substr(0, kMaxDigestBytes);
    if (number == 1) contents_.first_event = event;
    if (number == contents_.events.rbegin()->first) contents_.last_event = event;
    return ForEachBlobRef(event, [&](const v1::BlobRef& ref) {
      Contents::NamedBlob& named = contents_.named_blobs[ref.sha256().substr(0, kMaxDigestBytes)];
      named.first_event = std::min(named.first_event, number);
      named.only_image &= IsImage(ref);
      const bool fits = contents_.named_blobs.size() <= kMaxMembers;
      return fits ? absl::OkStatus() : Exceeds("blobs", kMaxMembers);
    });
  }

  const std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                        archive_read_free};
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  evidence::Digest digest_;
  std::set<std::string> names_;
  int64_t unpacked_bytes_ = 0;
  size_t kept_bytes_ = 0;
  Contents contents_;
};

}  // namespace

absl::StatusOr<Contents> ReadContents(int file) {
  // protobuf would log each text of a damaged event that is not UTF-8.
  const google::protobuf::LogSilencer silencer;
  return ContentsReader().Read(file);
}

}  // namespace steadyhand::cli
