#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/functional/function_ref.h>

#include "clients/cli/connection.h"

// Reads one session's record.
namespace steadyhand::cli {

// Fails unless the bytes have the digest.
absl::StatusOr<std::string> FetchBlob(const Recorder& recorder, const v1::BlobRef& blob);

// Visits the events so far, oldest first, until `visit` fails. With `kinds`, only those.
absl::Status ForEachEvent(const Recorder& recorder, const std::string& session,
                          absl::FunctionRef<absl::Status(const v1::Event&)> visit,
                          const std::vector<std::string>& kinds = {});

// Fails, and says why, if its screenshots have expired.
absl::Status CheckImagesKept(const v1::Session& session);

// Makes the folder if it is missing, and checks that files can be written there.
absl::Status PrepareFolder(const std::filesystem::path& folder, absl::string_view contents);

// Saves each frame as ID-NUMBER-stepSTEP.png, and says so on standard error.
absl::Status SaveScreenshots(const Recorder& recorder, const std::string& session,
                             const std::filesystem::path& folder);

// Saves call.json, request.json and the reply, and prints their paths.
absl::Status SaveModelExchange(const Recorder& recorder, const v1::GetModelExchangeRequest& request,
                               const std::filesystem::path& folder);

}  // namespace steadyhand::cli
