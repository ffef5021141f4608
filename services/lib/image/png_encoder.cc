#include "services/lib/image/png_encoder.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <atomic>
#include <string_view>
#include <vector>

#include "services/lib/base/big_endian.h"
#include "services/lib/image/band_compressor.h"
#include "services/lib/image/second_core.h"

namespace steadyhand::image {
namespace {

// A band fits the processor's cache. Each starts without history, so smaller ones compress worse.
constexpr int kBandPixels = 64'000;

void AppendChunk(std::string_view type, const std::vector<std::string_view>& parts,
                 std::string& png) {
  constexpr size_t kRoomForChecksumAndEnd = 24;
  size_t length = 0;
  for (const std::string_view part : parts) length += part.size();
  png += ToBigEndian(length, 4);
  const size_t start = png.size();
  png.reserve(start + length + kRoomForChecksumAndEnd);
  png.append(type);
  for (const std::string_view part : parts) png.append(part);
  const auto* checked = reinterpret_cast<const uint8_t*>(png.data()) + start;
  png += ToBigEndian(crc32_gzip_refl(0, checked, png.size() - start), 4);
}

// The Adler-32 of all the bands' bytes, from that of each.
uint32_t JoinChecksums(const std::vector<Band>& bands) {
  constexpr uint64_t kModulus = 65521;
  uint64_t sum = 1;
  uint64_t sum_of_sums = 0;
  for (const Band& band : bands) {
    const uint64_t head_start = sum + kModulus - 1;
    sum_of_sums = (sum_of_sums + (band.adler32 >> 16) + band.length * head_start) % kModulus;
    sum = (head_start + (band.adler32 & 0xFFFF)) % kModulus;
  }
  return static_cast<uint32_t>(sum_of_sums << 16 | sum);
}

std::string MakeFile(Size size, const std::vector<Band>& bands) {
  using std::string_view_literals::operator""sv;
  std::string header;
  header += ToBigEndian(size.width, 4);
  header += ToBigEndian(size.height, 4);
  header.append("\x08\x02\0\0\0"sv);  // Eight bits a channel, RGB, not interlaced.

  std::vector<std::string_view> zlib_stream = {"\x78\x01"};
  for (const Band& band : bands) zlib_stream.emplace_back(band.deflated);
  std::string checksum;
  checksum += ToBigEndian(JoinChecksums(bands), 4);
  zlib_stream.emplace_back(checksum);

  std::string png = "\x89PNG\r\n\x1a\n";
  AppendChunk("IHDR", {header}, png);
  AppendChunk("IDAT", zlib_stream, png);
  AppendChunk("IEND", {}, png);
  return png;
}

bool IsOutdated(const Band& band, const std::vector<bool>& changed) {
  const auto end = changed.begin() + band.end_source_row;
  return std::find(changed.begin() + band.first_source_row, end, true) != end;
}

}  // namespace

struct PngEncoder::Workspace {
  BandCompressor ours;
  BandCompressor second_threads;
  // Of the last picture.
  Size source_size;
  Size size;
  std::vector<Band> bands;
};

PngEncoder::PngEncoder() : workspace_(std::make_unique<Workspace>()) {}
PngEncoder::~PngEncoder() = default;

std::string PngEncoder::Encode(BitmapView source, Size size) {
  return EncodeChanged(source, size, std::vector<bool>(source.size.height, true));
}

std::string PngEncoder::EncodeChanged(BitmapView source, Size size,
                                      const std::vector<bool>& changed) {
  const int rows = std::max(kBandPixels / size.width, 1);
  const int count = (size.height + rows - 1) / rows;
  const bool same_shape = workspace_->source_size == source.size && workspace_->size == size;
  workspace_->source_size = source.size;
  workspace_->size = size;
  std::vector<Band>& bands = workspace_->bands;
  bands.resize(count);
  std::vector<int> outdated;
  for (int i = 0; i < count; ++i) {
    if (!same_shape || IsOutdated(bands[i], changed)) outdated.push_back(i);
  }
  // Two threads take bands as they get to them. Which one took a band leaves no trace in it.
  std::atomic<size_t> next = 0;
  const auto take_bands = [&](BandCompressor* compressor) {
    for (size_t taken = next++; taken < outdated.size(); taken = next++) {
      const int i = outdated[taken];
      compressor->Compress(source, size, i * rows, std::min((i + 1) * rows, size.height), bands[i]);
    }
  };
  if (outdated.size() > 1) {
    RunOnTwoCores([&] { take_bands(&workspace_->ours); },
                  [&] { take_bands(&workspace_->second_threads); });
  } else {
    take_bands(&workspace_->ours);
  }
  return MakeFile(size, bands);
}

}  // namespace steadyhand::image
