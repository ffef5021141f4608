#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

#include "clients/cli/connection.h"

// Moves a session's input and output files between this machine and the services.
namespace steadyhand::cli {

absl::StatusOr<v1::BlobRef> UploadBytes(const Planner& planner, const std::string& bytes,
                                        const std::stop_token& stop);

// Uploads the file of each `--input PATH=@FILE`, for the spec that `AddInputs` made from them.
absl::Status UploadInputs(const Planner& planner, const std::vector<std::string>& flags,
                          const std::stop_token& stop);

// Names the file of each `--input PATH=@FILE` in the spec, in place of any other at that path.
absl::Status AddInputs(const std::vector<std::string>& flags, v1::SessionSpec& spec);

// Saves each output under the last part of its path, and says so on standard error.
absl::Status SaveOutputs(const Recorder& recorder, const v1::SessionResult& result,
                         const std::filesystem::path& folder);

}  // namespace steadyhand::cli
