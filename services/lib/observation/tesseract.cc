#include "services/lib/observation/tesseract.h"

#include <sys/mman.h>

#include <array>
#include <cstdlib>
#include <semaphore>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/status.h"
#include "services/lib/base/wait.h"
#include "services/lib/image/scaler.h"
#include "services/lib/observation/ink.h"
#include "services/lib/observation/word_table.h"
#include "services/lib/process/child.h"

namespace steadyhand::observation {
namespace {

// With the wait for a turn.
constexpr absl::Duration kReadingTimeout = absl::Seconds(90);
constexpr absl::Duration kStopCheckInterval = absl::Milliseconds(50);
constexpr size_t kMaxTableBytes = size_t{8} << 20;
// Reading takes some 20 bytes for each.
constexpr int64_t kMaxScreenPixels = int64_t{5120} * 3200;
// Tesseract wants letters about twice as tall as a desktop's. A screen that is larger than this
// mostly has them already.
constexpr int64_t kMaxEnlargedScreenPixels = int64_t{2560} * 1600;

std::counting_semaphore<2> reading_turns(2);

process::Command TesseractCommand(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "tesseract");
  process::Environment environment = {{"OMP_THREAD_LIMIT", "1"}};
  for (const char* name : {"PATH", "TESSDATA_PREFIX"}) {
    if (const char* value = std::getenv(name)) environment[name] = value;
  }
  return {.arguments = std::move(arguments), .environment = std::move(environment)};
}

// As a PGM file.
std::string Enlarged(const GreyPicture& picture, int factor) {
  constexpr int kPixelBytes = image::BitmapView::kPixelBytes;
  const image::Size size = {picture.size.width * factor, picture.size.height * factor};
  std::string file = absl::StrCat("P5\n", size.width, " ", size.height, "\n255\n");
  if (factor == 1) return file.append(picture.shades.begin(), picture.shades.end());
  std::vector<uint8_t> bytes(picture.shades.size() * kPixelBytes);
  for (size_t i = 0; i < picture.shades.size(); ++i) bytes[i * kPixelBytes] = picture.shades[i];
  const image::BitmapView source = {bytes.data(), picture.size,
                                    ptrdiff_t{picture.size.width} * kPixelBytes};
  image::Scaler scaler(picture.size, size);
  for (int y = 0; y < size.height; ++y) {
    const uint8_t* row = scaler.Row(source, y);
    for (ptrdiff_t x = 0; x < size.width; ++x) file += static_cast<char>(row[x * kPixelBytes]);
  }
  return file;
}

// Unlike a pipe, it never keeps its writer waiting. Unlike a file, it leaves no pixels on a disk.
absl::StatusOr<UniqueFd> InMemory(absl::string_view bytes) {
  UniqueFd file(memfd_create("screen", MFD_CLOEXEC));
  if (!file.valid() || pwrite(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    return absl::InternalError("there is no memory for a copy of the screen");
  return file;
}

absl::Status CheckTime(absl::Time deadline, const std::stop_token& stop) {
  if (stop.stop_requested()) return absl::CancelledError("stopped on request");
  if (SteadyNow() < deadline) return absl::OkStatus();
  return absl::DeadlineExceededError(
      absl::StrCat("it took more than ", absl::FormatDuration(kReadingTimeout)));
}

absl::StatusOr<std::string> RunTesseract(const UniqueFd& picture, absl::Time deadline,
                                         const std::stop_token& stop) {
  // Mode 11 looks for scattered text, and not for a page's columns.
  process::Command command =
      TesseractCommand({"stdin", "stdout", "-l", "eng", "--psm", "11", "--dpi", "200", "-c",
                        "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1"});
  ASSIGN_OR_RETURN(process::Pipe output, process::Pipe::Open());
  command.descriptors = {{STDIN_FILENO, picture.get()}, {STDOUT_FILENO, output.write_end.get()}};
  // Any early return kills it.
  ASSIGN_OR_RETURN(process::Child child, process::Child::Start(command));
  output.write_end.Reset();
  std::string table;
  std::array<char, 65536> buffer;
  while (true) {
    RETURN_IF_ERROR(CheckTime(deadline, stop));
    if (!process::AwaitReadable(output.read_end.get(), kStopCheckInterval)) continue;
    const ssize_t count = read(output.read_end.get(), buffer.data(), buffer.size());
    if (count <= 0) break;
    table.append(buffer.data(), count);
    if (table.size() > kMaxTableBytes) return absl::ResourceExhaustedError("there are too many");
  }
  std::optional<int> status;
  while (!status) {
    RETURN_IF_ERROR(CheckTime(deadline, stop));
    status = child.Wait(kStopCheckInterval);
  }
  if (status == 0) return table;
  return absl::InternalError(absl::StrCat("tesseract ended with status ", *status));
}

}  // namespace

bool HasTesseract() {
  static const bool kFound = [] {
    const auto listed = process::Run(TesseractCommand({"--list-langs"}), kReadingTimeout);
    return listed.ok() && absl::StrContains(listed->output, "\neng\n");
  }();
  return kFound;
}

absl::StatusOr<std::vector<v1::Word>> RecogniseWords(image::BitmapView screen,
                                                     const std::stop_token& stop) {
  if (!HasTesseract())
    return absl::FailedPreconditionError("tesseract or its English data is not installed");
  const int64_t pixels = int64_t{screen.size.width} * screen.size.height;
  if (pixels > kMaxScreenPixels)
    return absl::InvalidArgumentError("the screen has more pixels than one of 5120x3200");
  const absl::Time deadline = SteadyNow() + kReadingTimeout;
  while (!reading_turns.try_acquire()) {
    Pause(kStopCheckInterval, stop);
    RETURN_IF_ERROR(CheckTime(deadline, stop));
  }
  const absl::Cleanup end_turn = [] { reading_turns.release(); };

  const int factor = pixels <= kMaxEnlargedScreenPixels ? 2 : 1;
  ASSIGN_OR_RETURN(const UniqueFd picture, InMemory(Enlarged(ExtractInk(screen), factor)));
  ASSIGN_OR_RETURN(const std::string table, RunTesseract(picture, deadline, stop));
  return ParseWordTable(table, factor);
}

}  // namespace steadyhand::observation
