#include "tests/integration/browser/browser_fixture.h"

#include <png.h>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <google/protobuf/text_format.h>

#include "services/lib/base/text.h"

namespace steadyhand::testing {
namespace {

void MergeText(const std::string& fields, wire::PerformRequest& request) {
  if (!google::protobuf::TextFormat::MergeFromString(fields, &request)) {
    throw std::runtime_error("not fields of a request: " + fields);
  }
}

}  // namespace

std::string At(const std::string& selector) { return "{ selector: " + Quote(selector) + " }"; }
std::string GoTo(const std::string& url) { return "navigate { url: " + Quote(url) + " }"; }
std::string ClickOn(const std::string& selector) { return "click { target " + At(selector) + " }"; }
std::string FillIn(const std::string& selector, const std::string& value) {
  return absl::StrCat("fill { target ", At(selector), " value: ", Quote(value), " }");
}
std::string Script(const std::string& source) {
  return "run_script { source: " + Quote(source) + " }";
}

std::string RefAfter(const std::string& reading, const std::string& words) {
  const size_t start = reading.find("[ref_", reading.find(words));
  if (start == std::string::npos) throw std::runtime_error("no " + words + " in " + reading);
  return reading.substr(start + 1, reading.find(']', start) - start - 1);
}

void BrowserTest::Start(std::vector<std::string> flags) {
  if (flags.empty()) flags = {"--dir", dir_.path()};
  flags.insert(flags.end(), {"--renewal-timeout", "5m", "--lease-grace", "10m"});
  executor_.emplace(flags);
  Set(absl::StrCat(
      "browser { base_url: '", site_.origin(),
      "' viewport { width: 800 height: 600 } network_quiet { nanos: 50000000 }",
      " element_timeout { seconds: 30 } settle_timeout { seconds: 30 }",
      " optional_actions: ['upload', 'run_script', 'read_console', 'read_network'] }"));
  BeginSession();
}

void BrowserTest::BeginSession() {
  if (!session_.empty()) executor_->Release(session_);
  session_ = session_.empty() ? "sessions/s" : session_ + "s";
  if (!executor_->Becomes(v1::EXECUTOR_STATE_IDLE)) throw std::runtime_error("it is not idle");
  batches_.emplace(Must(executor_->Acquire(session_)));
}

void BrowserTest::Set(const std::string& fields) { MergeText(fields, common_); }

wire::PerformRequest BrowserTest::Request(const std::string& action) {
  wire::PerformRequest request = batches_->Next({action});
  request.MergeFrom(common_);
  return request;
}

v1::ActionResult BrowserTest::Perform(const std::string& action, const std::string& fields) {
  wire::PerformRequest request = Request(action);
  MergeText(fields, request);
  last_report_ = Must(executor_->Perform(request));
  EXPECT_EQ(last_report_.desktop_lost(), "");
  record_ += last_report_.results(0).SerializeAsString();
  return last_report_.results(0);
}

v1::ActionResult BrowserTest::Try(const std::string& action, const std::string& fields) {
  v1::ActionResult result = Perform("browser { " + action + " }", fields);
  EXPECT_TRUE(result.has_browser() && result.frame().of_page() && last_report_.blobs_size() == 1)
      << action << ": " << result.DebugString();
  return result;
}

v1::ActionResult BrowserTest::Do(const std::string& action, const std::string& fields) {
  v1::ActionResult result = Try(action, fields);
  EXPECT_THAT(result, IsDone()) << action;
  return result;
}

std::string BrowserTest::Text(const std::string& selector) {
  return Do(selector.empty() ? "read_text {}" : "read_text { root " + At(selector) + " }").output();
}

std::string BrowserTest::Shell(const std::string& command) {
  return Perform("shell { command: " + Quote(command) + " }").output();
}

bool BrowserTest::IsSoonSaid(const v1::ActionResult& result, const std::string& words) {
  return absl::StrContains(result.message(), words) ||
         Eventually([&] { return absl::StrContains(Do("list_tabs {}").message(), words); });
}

void BrowserTest::ExpectNote(const std::string& note) {
  Eventually([&] { return ::testing::Value(site_.Notes(), Contains(note)); });
  EXPECT_THAT(site_.Notes(), Contains(note));
}

int BrowserTest::ColourAt(int x, int y) const {
  const std::string& bytes = last_report_.blobs(0).data();
  png_image png{.version = PNG_IMAGE_VERSION};
  png_image_begin_read_from_memory(&png, bytes.data(), bytes.size());
  png.format = PNG_FORMAT_RGB;
  std::vector<uint8_t> pixels(PNG_IMAGE_SIZE(png));
  png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr);
  const size_t at = 3 * (y * png.width + x);
  return pixels.at(at) << 16 | pixels.at(at + 1) << 8 | pixels.at(at + 2);
}

}  // namespace steadyhand::testing
