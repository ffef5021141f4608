#include "clients/cli/files.h"

#include <algorithm>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include "clients/cli/record.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/files.h"
#include "services/lib/base/text.h"
#include "services/lib/session/blobs.h"
#include "services/lib/session/file_limits.h"

namespace steadyhand::cli {
namespace {

constexpr size_t kUploadPieceBytes = size_t{1} << 20;

struct LocalInput {
  std::string path;
  std::string bytes;
};

absl::StatusOr<LocalInput> ReadInput(const std::string& flag) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(flag, absl::MaxSplits("=@", 1));
  const auto& [path, file] = parts;
  if (path.empty() || file.empty() || ToValidUtf8(path) != path) {
    return absl::InvalidArgumentError("--input takes PATH=@FILE, not " + Quote(flag));
  }
  // It is read twice, which a pipe does not bear.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    return absl::InvalidArgumentError("--input: there is no regular file " + Quote(file));
  }
  absl::StatusOr<std::string> bytes = ReadFile(file, kMaxSessionFileBytes);
  if (!bytes.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("--input: ", bytes.status().message()));
  }
  return LocalInput{path, *std::move(bytes)};
}

}  // namespace

absl::StatusOr<v1::BlobRef> UploadBytes(const Planner& planner, const std::string& bytes,
                                        const std::stop_token& stop) {
  v1::BlobRef stored;
  RETURN_IF_ERROR(Retry(planner.peer(), {.stop = stop}, [&] {
    rpc::CallContext context({.timeout = absl::Minutes(5), .stop = stop});
    const auto writer = planner.stub().UploadFile(&context, &stored);
    v1::UploadFileRequest piece;
    for (size_t offset = 0; offset < bytes.size(); offset += kUploadPieceBytes) {
      piece.set_data(bytes.substr(offset, kUploadPieceBytes));
      if (!writer->Write(piece)) break;
    }
    writer->WritesDone();
    return rpc::FromGrpc(writer->Finish());
  }));
  return stored;
}

absl::Status AddInputs(const std::vector<std::string>& flags, v1::SessionSpec& spec) {
  std::set<std::string> paths;
  for (const std::string& flag : flags) {
    ASSIGN_OR_RETURN(LocalInput local, ReadInput(flag));
    if (!paths.insert(local.path).second) {
      return absl::InvalidArgumentError("--input names " + Quote(local.path) + " twice");
    }
    auto& inputs = *spec.mutable_inputs();
    const auto same = std::ranges::find(inputs, local.path, &v1::InputFile::path);
    v1::InputFile& input = same == inputs.end() ? *inputs.Add() : *same;
    input.set_path(local.path);
    *input.mutable_content() = MakeBlob(std::move(local.bytes), kFileMediaType).ref();
  }
  return absl::OkStatus();
}

absl::Status UploadInputs(const Planner& planner, const std::vector<std::string>& flags,
                          const std::stop_token& stop) {
  for (const std::string& flag : flags) {
    ASSIGN_OR_RETURN(const LocalInput input, ReadInput(flag));
    const absl::Status status = UploadBytes(planner, input.bytes, stop).status();
    RETURN_IF_ERROR(Annotate(status, "cannot upload the input " + Quote(input.path)));
  }
  return absl::OkStatus();
}

absl::Status SaveOutputs(const Recorder& recorder, const v1::SessionResult& result,
                         const std::filesystem::path& folder) {
  RETURN_IF_ERROR(PrepareFolder(folder, "outputs"));
  std::set<std::string> taken = {"", ".", ".."};
  for (const v1::StoredFile& output : result.outputs()) {
    const std::string last = std::filesystem::path(output.path()).filename();
    std::string name = last;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = absl::StrCat(copy, "-", last);
    ASSIGN_OR_RETURN(const std::string bytes, FetchBlob(recorder, output.content()));
    RETURN_IF_ERROR(WriteFile(folder / name, bytes));
    Note(absl::StrCat("Saved ", output.path(), " as ", (folder / name).string()));
  }
  if (result.outputs().empty()) Note("The session has no outputs to save.");
  return absl::OkStatus();
}

}  // namespace steadyhand::cli
