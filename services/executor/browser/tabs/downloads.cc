#include "services/executor/browser/tabs/downloads.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"

namespace steadyhand::executor::browser {
namespace {

constexpr size_t kMaxDownloads = 100;
constexpr size_t kMaxDownloadTextBytes = 4096;

}  // namespace

void Downloads::Enable(Json scope) {
  scope_ = scope;
  scope["behavior"] = folder_.empty() ? "deny" : "allow";
  if (!folder_.empty()) scope["downloadPath"] = folder_;
  scope["eventsEnabled"] = true;
  connection_.Post(cdp::kBrowserSession, "Browser.setDownloadBehavior", std::move(scope));
}

void Downloads::Observe(const cdp::Event& event) {
  const std::string guid = IdMember(event.params, "guid");
  if (event.method == "Browser.downloadWillBegin") return Begin(guid, event.params);
  const std::string state = TextMember(event.params, "state");
  const auto found = running_.find(guid);
  if (found == running_.end() || state == "inProgress") return;
  v1::Download& download = found->second.download;
  if (state == "completed") {
    std::string path = TextMember(event.params, "filePath");
    if (path.empty()) path = absl::StrCat(folder_, "/", found->second.name);
    const Json& size = Member(event.params, "receivedBytes");
    download.set_state(v1::DOWNLOAD_STATE_COMPLETED);
    download.set_path(settings_.Line(path, kMaxDownloadTextBytes));
    download.set_size_bytes(
        size.is_number() ? static_cast<int64_t>(std::clamp(size.get<double>(), 0.0, 1e18)) : 0);
  } else {
    download.set_state(v1::DOWNLOAD_STATE_FAILED);
    download.set_error("It was cancelled or broke off.");
  }
  Tell(download);
  running_.erase(found);
}

void Downloads::Begin(const std::string& guid, const Json& params) {
  const std::string url = TextMember(params, "url");
  v1::Download download;
  download.set_id("download_" + RandomHex(4));
  download.set_url(settings_.Line(url, kMaxDownloadTextBytes));
  if (!gate_.Admits(url)) {
    download.set_error("The URL policy forbids it.");
  } else if (folder_.empty()) {
    download.set_error("This pool's browser has no files, and takes no downloads.");
  } else if (running_.size() == kMaxDownloads) {
    download.set_error("Too many downloads are running.");
  }
  const bool allowed = download.error().empty();
  download.set_state(allowed ? v1::DOWNLOAD_STATE_STARTED : v1::DOWNLOAD_STATE_FAILED);
  Tell(download);
  if (allowed) {
    running_[guid] = {download,
                      TextMember(params, "suggestedFilename").substr(0, kMaxDownloadTextBytes)};
    return;
  }
  Json which = scope_;
  which["guid"] = guid;
  connection_.Post(cdp::kBrowserSession, "Browser.cancelDownload", std::move(which));
}

void Downloads::Tell(const v1::Download& download) {
  if (news_.size() == kMaxDownloads) news_.erase(news_.begin());
  news_.push_back(download);
}

bool Downloads::busy() const {
  return std::ranges::any_of(running_, [](const auto& one) { return !one.second.told; });
}

std::vector<v1::Download> Downloads::TakeNews() {
  for (auto& [guid, running] : running_) running.told = true;
  return std::exchange(news_, {});
}

}  // namespace steadyhand::executor::browser
