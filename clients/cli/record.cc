#include "clients/cli/record.h"

#include <unistd.h>

#include <cerrno>
#include <iostream>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "clients/cli/terminal.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"

namespace steadyhand::cli {

absl::StatusOr<std::string> FetchBlob(const Recorder& recorder, const v1::BlobRef& blob) {
  v1::GetBlobRequest request;
  request.set_sha256(blob.sha256());
  std::string bytes;
  RETURN_IF_ERROR(Retry(recorder.peer(), {}, [&] {
    bytes.clear();
    return rpc::Stream(recorder.stub(), &Recorder::Stub::GetBlob, request,
                       [&](const v1::BlobChunk& chunk) { bytes += chunk.data(); },
                       {.timeout = absl::Minutes(1)});
  }));
  if (Sha256Hex(bytes) != blob.sha256()) {
    return absl::DataLossError("the blob " + blob.sha256() + " does not match its digest");
  }
  return bytes;
}

absl::Status ForEachEvent(const Recorder& recorder, const std::string& session,
                          absl::FunctionRef<absl::Status(const v1::Event&)> visit,
                          const std::vector<std::string>& kinds) {
  v1::ListEventsRequest request;
  request.set_session(session);
  request.mutable_kinds()->Add(kinds.begin(), kinds.end());
  do {
    ASSIGN_OR_RETURN(const auto page, recorder.Call(&Recorder::Stub::ListEvents, request));
    for (const v1::Event& event : page.events()) RETURN_IF_ERROR(visit(event));
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

absl::Status CheckImagesKept(const v1::Session& session) {
  if (!session.images_expired()) return absl::OkStatus();
  return absl::NotFoundError(
      "the screenshots of " + session.name() +
      " have expired under the tenant's retention. Its events still hold their digests");
}

absl::Status PrepareFolder(const std::filesystem::path& folder, absl::string_view contents) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (!error) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("cannot save ", contents, " in ", folder.string(), ": ", error.message()));
}

absl::Status SaveScreenshots(const Recorder& recorder, const std::string& session,
                             const std::filesystem::path& folder) {
  RETURN_IF_ERROR(PrepareFolder(folder, "screenshots"));
  const std::string id = std::filesystem::path(session).filename();
  int count = 0;
  RETURN_IF_ERROR(ForEachEvent(recorder, session, [&](const v1::Event& event) -> absl::Status {
    for (const v1::ActionResult& result : event.batch_finished().results()) {
      if (!result.has_frame()) continue;
      ASSIGN_OR_RETURN(const std::string png, FetchBlob(recorder, result.frame().image()));
      const std::string name = absl::StrFormat("%s-%04d-step%d.png", id, ++count, event.step());
      RETURN_IF_ERROR(WriteFile(folder / name, png));
    }
    return absl::OkStatus();
  }));
  Note(absl::StrCat("Saved ", count, count == 1 ? " screenshot" : " screenshots", " in ",
                    folder.string()));
  return absl::OkStatus();
}

absl::Status SaveModelExchange(const Recorder& recorder, const v1::GetModelExchangeRequest& request,
                               const std::filesystem::path& folder) {
  v1::ModelExchangeHead head;
  std::string sent;
  std::string received;
  RETURN_IF_ERROR(Retry(recorder.peer(), {}, [&] {
    sent.clear();
    received.clear();
    const auto collect = [&](const v1::ModelExchangeChunk& chunk) {
      if (chunk.has_head()) head = chunk.head();
      sent += chunk.request();
      received += chunk.reply();
    };
    return rpc::Stream(recorder.stub(), &Recorder::Stub::GetModelExchange, request, collect,
                       {.timeout = absl::Minutes(5)});
  }));
  RETURN_IF_ERROR(PrepareFolder(folder, "the exchange"));
  ASSIGN_OR_RETURN(std::string call, ToJson(head));
  for (const auto& [name, bytes] :
       {std::pair{"call.json", &call}, {"request.json", &sent}, {"reply", &received}}) {
    // They are not masked.
    RETURN_IF_ERROR(WriteFile(folder / name, *bytes, 0600));
    std::cout << (folder / name).string() << '\n';
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
