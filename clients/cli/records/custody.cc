#include "clients/cli/records/custody.h"

#include <algorithm>
#include <iostream>
#include <optional>

#include <absl/strings/str_cat.h>

#include "clients/cli/answers.h"
#include "clients/cli/prompt.h"
#include "clients/cli/records/sessions.h"
#include "clients/cli/terminal.h"
#include "services/lib/base/text.h"
#include "services/lib/session/deletion.h"
#include "services/lib/session/time.h"

namespace steadyhand::cli {
namespace {

constexpr absl::Duration kForever = absl::InfiniteDuration();

// Nothing if the flag was left out.
absl::StatusOr<std::optional<absl::Duration>> ParseRetention(absl::string_view flag,
                                                             const std::string& text) {
  if (text.empty()) return std::optional<absl::Duration>();
  const std::optional<absl::Duration> time = text == "forever" ? kForever : ParseSpan(text);
  if (time) return time;
  return absl::InvalidArgumentError(
      absl::StrCat(flag, " takes a time such as 30d or 12h, or forever, not ", Quote(text)));
}

absl::StatusOr<v1::Retention> ChangeRetention(const CustodyOptions& options,
                                              const Recorder& recorder, const v1::Retention& old,
                                              std::optional<absl::Duration> images,
                                              std::optional<absl::Duration> events) {
  const absl::Duration old_images = old.has_images() ? FromProto(old.images()) : kForever;
  const absl::Duration old_events = old.has_events() ? FromProto(old.events()) : kForever;
  images = images.value_or(old_images);
  events = events.value_or(old_events);
  if (*images != kForever && *images > *events) {
    return absl::InvalidArgumentError(absl::StrCat(
        "images cannot be kept for ", FormatSpan(*images), " while their events go after ",
        FormatSpan(*events), ". Give both --images and --events"));
  }
  std::string loss;
  if (*images < std::min(old_images, old_events)) {
    loss = "the screenshots of sessions that ended over " + FormatSpan(*images) + " ago";
  }
  if (*events < old_events) {
    absl::StrAppend(&loss, loss.empty() ? "" : ", and ", "all sessions that ended over ",
                    FormatSpan(*events), " ago");
  }
  if (!loss.empty() && !options.yes) RETURN_IF_ERROR(Confirm("delete for good " + loss));
  v1::SetRetentionRequest request;
  if (*images != kForever) *request.mutable_images() = ToProto(*images);
  if (*events != kForever) *request.mutable_events() = ToProto(*events);
  request.set_request_id(RequestIdOr(options.request_id));
  return recorder.Call(&Recorder::Stub::SetRetention, request);
}

// A hold or a time that reached no recorder must not pass for set.
absl::Status WithEachOfAtLeastOne(const CustodyOptions& options,
                                  absl::FunctionRef<absl::Status(const Recorder&)> work) {
  bool found = false;
  RETURN_IF_ERROR(WithEveryRecorder(options, [&](const Recorder& recorder) {
    found = true;
    return work(recorder);
  }));
  return found ? absl::OkStatus() : absl::NotFoundError("`run --local` has kept no history yet");
}

// Asks nobody for leave to do what the recorder would refuse.
absl::Status ConfirmDeletion(const Recorder& recorder, const std::string& name) {
  const absl::StatusOr<v1::Session> session = FindSession(recorder, name);
  // An admin's key need not be able to read.
  if (!absl::IsPermissionDenied(session.status())) RETURN_IF_ERROR(session.status());
  if (session.ok() && session->has_spec()) {
    const auto retention = recorder.Call(&Recorder::Stub::GetRetention, v1::GetRetentionRequest());
    RETURN_IF_ERROR(CheckDeletable(*session, retention.value_or(v1::Retention())));
  }
  return Confirm("delete " + name + " for good, with its events, screenshots and files");
}

absl::Status PrintDone(const CustodyOptions& options, const google::protobuf::Message& answer,
                       const std::string& words) {
  if (options.json) return PrintJson(answer);
  std::cout << words << '\n';
  return absl::OkStatus();
}

}  // namespace

absl::Status ShowOrSetRetention(const CustodyOptions& options) {
  ASSIGN_OR_RETURN(const auto images, ParseRetention("--images", options.images));
  ASSIGN_OR_RETURN(const auto events, ParseRetention("--events", options.events));
  return WithEachOfAtLeastOne(options, [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(v1::Retention retention,
                     recorder.Call(&Recorder::Stub::GetRetention, v1::GetRetentionRequest()));
    if (images || events) {
      ASSIGN_OR_RETURN(retention, ChangeRetention(options, recorder, retention, images, events));
    }
    if (options.json) return PrintJson(retention);
    std::cout << Format(retention);
    return absl::OkStatus();
  });
}

absl::Status SetLegalHold(const CustodyOptions& options) {
  if (options.all != options.session.empty()) {
    return absl::InvalidArgumentError("say what the hold covers: a session, or --all");
  }
  v1::SetLegalHoldRequest request;
  if (options.all) {
    request.set_whole_tenant(true);
  } else {
    ASSIGN_OR_RETURN(*request.mutable_session(), ParseSessionName(options.session));
  }
  request.set_release(options.release);
  request.set_reason(options.reason);
  request.set_request_id(RequestIdOr(options.request_id));
  const auto set = [&](const Recorder& recorder) -> absl::Status {
    ASSIGN_OR_RETURN(const auto answer, recorder.Call(&Recorder::Stub::SetLegalHold, request));
    return PrintDone(options, answer,
                     absl::StrCat(options.release ? "Lifted the" : "Placed a", " legal hold on ",
                                  options.all ? "the whole tenant" : request.session(), "."));
  };
  return options.all ? WithEachOfAtLeastOne(options, set)
                     : WithItsRecorder(options, request.session(), set);
}

absl::Status DeleteSession(const CustodyOptions& options) {
  v1::DeleteSessionRequest request;
  ASSIGN_OR_RETURN(*request.mutable_name(), ParseSessionName(options.session));
  request.set_reason(options.reason);
  request.set_request_id(RequestIdOr(options.request_id));
  return WithItsRecorder(options, request.name(), [&](const Recorder& recorder) -> absl::Status {
    if (!options.yes) RETURN_IF_ERROR(ConfirmDeletion(recorder, request.name()));
    ASSIGN_OR_RETURN(const auto answer, recorder.Call(&Recorder::Stub::DeleteSession, request));
    return PrintDone(options, answer, "Deleted " + request.name() + ".");
  });
}

}  // namespace steadyhand::cli
