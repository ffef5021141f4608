#include <algorithm>
#include <iostream>
#include <map>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/substitute.h>
#include <google/protobuf/descriptor.pb.h>

#include "services/lib/auth/roles.h"
#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "steadyhand/v1/recorder.pb.h"
#include "tests/apps/access_check/any_call.h"
#include "tests/apps/access_check/checks.h"

namespace steadyhand::access_check {
namespace {

// A valid request, about things of the owning tenant.
struct Sample {
  std::string request;
  // What the answer holds if the request reached those things. Empty for one that names none, and
  // is judged by what it changes.
  std::string evidence;
  // Whether they belong to the default tenant instead.
  bool of_default_tenant = false;
};

v1::Role RoleOf(const Method* method) { return method->options().GetExtension(v1::required_role); }

// The quoted value that follows `field` in an answer. Empty if there is none.
std::string ValueAfter(const std::string& answer, const std::string& field) {
  const size_t found = answer.find(field + ": \"");
  if (found == std::string::npos) return "";
  const size_t start = found + field.size() + 3;
  return answer.substr(start, answer.find('"', start) - start);
}

std::string EveryRoleBut(v1::Role missing) {
  std::string roles;
  const v1::ApiKey all = auth::KeyWithEveryRole("");
  for (const int role : all.roles()) {
    if (role != missing) absl::StrAppend(&roles, " roles: ", role);
  }
  return roles;
}

class PublicCheck {
 public:
  PublicCheck(const PublicPorts& ports, Tally& tally) : ports_(ports), tally_(tally) {}

  absl::Status Run() {
    RETURN_IF_ERROR(FindMethods());
    const absl::Cleanup clean_up = [this] { CleanUp(); };
    RETURN_IF_ERROR(MakeKeys());
    RETURN_IF_ERROR(MakeSamples());
    ASSIGN_OR_RETURN(const std::string before, OwnersState());
    for (const Method* method : methods_) RETURN_IF_ERROR(CheckRefusals(*method));
    ASSIGN_OR_RETURN(const std::string after, OwnersState());
    tally_.Expect(after == before, "refused calls must leave {" + before + "}", after);
    for (const Method* method : methods_) CheckAdmission(*method);
    return absl::OkStatus();
  }

 private:
  absl::Status FindMethods() {
    // Nothing else here names its messages, so the linker would leave out this service.
    google::protobuf::LinkMessageReflection<v1::ListSessionsRequest>();
    for (const std::string& address : {ports_.planner, ports_.recorder}) {
      ASSIGN_OR_RETURN(const auto served,
                       MethodsServedAt(address, {.tls = ports_.credentials.tls}));
      for (const Method* method : served) {
        methods_.push_back(method);
        routes_[method->name()] = {address, method};
      }
    }
    // The others remove what these are to find.
    std::ranges::stable_partition(methods_,
                                  [](auto* method) { return RoleOf(method) == v1::ROLE_READ; });
    // This one is silent until its session has ended.
    std::ranges::stable_partition(methods_,
                                  [](auto* method) { return method->name() != "WatchScreen"; });
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Call(const std::string& key, const std::string& name,
                                   const std::string& request) const {
    const auto route = routes_.find(name);
    if (route == routes_.end()) return absl::UnimplementedError("no port serves " + name);
    const auto& [address, method] = route->second;
    return CallAny(address, {ports_.credentials.tls, key}, *method, request);
  }

  const std::string& bootstrap() const { return ports_.credentials.api_key; }

  // Returns its secret. Its name is then the last of `key_names_`.
  absl::StatusOr<std::string> MakeKey(const std::string& tenant, const std::string& roles,
                                      const std::string& ttl = "seconds: 600") {
    ASSIGN_OR_RETURN(const std::string made,
                     Call(bootstrap(), "CreateKey",
                          absl::Substitute("tenant: '$0' owner: 'access-check' $1 ttl {$2}", tenant,
                                           roles, ttl)));
    key_names_.push_back(ValueAfter(made, "name"));
    return ValueAfter(made, "secret");
  }

  absl::Status Revoke(const std::string& name) const {
    return Call(bootstrap(), "RevokeKey", "name: '" + name + "'").status();
  }

  absl::Status MakeKeys() {
    const std::string all = EveryRoleBut(v1::ROLE_UNSPECIFIED);
    ASSIGN_OR_RETURN(expired_, MakeKey(tenant_, all, "nanos: 1000"));
    ASSIGN_OR_RETURN(revoked_, MakeKey(tenant_, all));
    RETURN_IF_ERROR(Revoke(key_names_.back()));
    ASSIGN_OR_RETURN(owner_, MakeKey(tenant_, all));
    ASSIGN_OR_RETURN(stranger_, MakeKey(tenant_ + "-other", all));
    for (const Method* method : methods_) {
      const v1::Role role = RoleOf(method);
      if (role == v1::ROLE_UNSPECIFIED) return absl::InternalError(method->name() + " has no role");
      if (with_only_.contains(role)) continue;
      ASSIGN_OR_RETURN(with_only_[role], MakeKey(tenant_, absl::StrCat("roles: ", role)));
      ASSIGN_OR_RETURN(without_[role], MakeKey(tenant_, EveryRoleBut(role)));
    }
    return absl::OkStatus();
  }

  // The digest of a blob of a session of the default tenant. Empty if no model has replied in it.
  absl::StatusOr<std::string> BlobOf(const std::string& session_answer) {
    const std::string name = ValueAfter(session_answer, "name");
    if (name.empty()) return "";
    ASSIGN_OR_RETURN(const std::string events,
                     Call(bootstrap(), "ListEvents", "session: '" + name + "'"));
    with_blob_ = name;
    return absl::StrContains(events, "model_replied") ? ValueAfter(events, " sha256") : "";
  }

  absl::StatusOr<std::string> FindBlob() {
    ASSIGN_OR_RETURN(const std::string newest, Call(bootstrap(), "ListSessions", "page_size: 1"));
    ASSIGN_OR_RETURN(std::string blob, BlobOf(newest));
    if (!blob.empty()) return blob;
    ASSIGN_OR_RETURN(const std::string created,
                     Call(bootstrap(), "CreateSession",
                          "spec {goals {task: 'Do nothing.'} limits {max_steps: 1}}"));
    RETURN_IF_ERROR(
        Call(bootstrap(), "WaitSession", "name: '" + ValueAfter(created, "name") + "'").status());
    ASSIGN_OR_RETURN(blob, BlobOf(created));
    if (!blob.empty()) return blob;
    return absl::FailedPreconditionError("there is no blob to ask for: run a session first");
  }

  absl::StatusOr<std::string> MakeEndedSession(const std::string& task) const {
    ASSIGN_OR_RETURN(
        const std::string created,
        Call(owner_, "CreateSession",
             "spec {goals {task: '" + task + "'} labels {key: 'access' value: 'check'}}"));
    std::string name = ValueAfter(created, "name");
    for (const char* method : {"CancelSession", "WaitSession"}) {
      RETURN_IF_ERROR(Call(owner_, method, "name: '" + name + "'").status());
    }
    return name;
  }

  absl::Status MakeSamples() {
    // With a brake on everything, neither tenant's sessions start.
    for (const std::string& key : {owner_, stranger_}) {
      RETURN_IF_ERROR(Call(key, "PauseQueue", "").status());
    }
    RETURN_IF_ERROR(
        Call(owner_, "PauseQueue", kSelector + std::string(" reason: 'kept'")).status());
    const std::string spec = "spec {goals {task: 'Wait.'} labels {key: 'access' value: 'check'} ";
    const std::string creation = spec + "} request_id: 'first'";
    ASSIGN_OR_RETURN(const std::string created, Call(owner_, "CreateSession", creation));
    // This one is left for CancelSessions. The stranger makes none like it.
    const std::string second = "labels {key: 'second' value: 'yes'}}";
    RETURN_IF_ERROR(Call(owner_, "CreateSession", spec + second).status());
    ASSIGN_OR_RETURN(const std::string ended, MakeEndedSession("End."));
    ASSIGN_OR_RETURN(const std::string spare, MakeEndedSession("Go."));
    RETURN_IF_ERROR(Call(owner_, "SetRetention", "events {seconds: 864000}").status());
    ASSIGN_OR_RETURN(const std::string blob, FindBlob());
    RETURN_IF_ERROR(MakeKey(tenant_, "roles: ROLE_READ").status());

    const std::string key = key_names_.back();
    const std::string session = ValueAfter(created, "name");
    const Sample by_name = {"name: '" + session + "'", session};
    const Sample by_session = {"session: '" + session + "'", session};
    samples_ = {
        {"CreateSession", {creation, session}},
        {"GetSession", by_name},
        {"WatchSession", by_name},
        {"WaitSession", {by_name.request + " timeout {}", session}},
        {"Respond", {by_name.request + " wait_id: 1", session}},
        {"SendMessage", {by_name.request + " text: 'Hello.'", session}},
        {"Act", {by_name.request + " done {}", "WRONG_MODE"}},
        {"Predict", {by_name.request, "WRONG_MODE"}},
        {"TakeControls", {by_name.request, "TURN_REJECTED"}},
        {"SendInput", {by_name.request + " actions {click {}}", "TURN_REJECTED"}},
        {"ReturnControls", by_name},
        {"WatchScreen", {by_name.request, ""}},
        {"GetCaller", {"", "tenant: \"" + tenant_ + "\""}},
        {"UploadFile", {"data: 'x'", ""}},
        {"CancelSession", by_name},
        {"CancelSessions", {"selector {" + second, "session_count"}},
        {"PauseQueue", {kSelector + std::string(" reason: 'changed'"), ""}},
        {"ResumeQueue", {kSelector, ""}},
        {"ListBrakes", {"", "kept"}},
        {"ListPools", {"", "queued_sessions"}},
        {"LookUpRequest", {"request_id: 'first'", session}},
        {"ListSessions", {"", session}},
        {"ListEvents", by_session},
        {"ListFailureGroups", {"", ""}},
        {"ListTotals", {"", "sessions"}},
        {"ListLedger", {"", "tenant: \"" + tenant_ + "\""}},
        {"ExportSession", {"session: '" + ended + "'", "media_type"}},
        {"RetrySession", {"name: '" + spare + "'", spare}},
        {"RetrySessions", {"filter {states: SESSION_STATE_CANCELLED words: 'end'}", ended}},
        {"ResolveSession", {by_name.request + " commit: COMMIT_COMMITTED", session}},
        {"ResolveSessions", {"filter {words: 'wait'} commit: COMMIT_COMMITTED", ""}},
        {"SaveRoutine", {"name: 'a' session: '" + ended + "'", "NOT_REPLAYABLE"}},
        {"GetRoutine", {"name: 'a'", "ROUTINE_NOT_FOUND"}},
        {"ListRoutines", {"", ""}},
        {"DeleteRoutine", {"name: 'a' version: 1", "ROUTINE_NOT_FOUND"}},
        {"GetRetention", {"", "864000"}},
        {"SetRetention", {"events {seconds: 86400}", ""}},
        {"SetLegalHold", {by_session.request + " release: true", ""}},
        {"DeleteSession", {"name: '" + spare + "'", ""}},
        {"FollowEvents", by_session},
        {"GetBlob", {"sha256: '" + blob + "'", "media_type", true}},
        {"GetModelExchange", {"session: '" + with_blob_ + "' step: 1", "model_replied", true}},
        {"CreateKey",
         {"tenant: '" + tenant_ + "' owner: 'access-check' roles: ROLE_READ ttl {nanos: 1000}",
          "secret"}},
        {"ListKeys", {"", key}},
        {"RevokeKey", {"name: '" + key + "'", key}},
    };
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> OwnersState() const {
    std::string state;
    for (const char* listing : {"ListSessions", "ListBrakes", "ListKeys", "ListLedger"}) {
      ASSIGN_OR_RETURN(const std::string answer, Call(owner_, listing, ""));
      state += answer;
    }
    return state;
  }

  absl::Status CheckRefusals(const Method& method) {
    if (!samples_.contains(method.name())) {
      return absl::InternalError("this program has no sample request for " + method.name());
    }
    const Sample& sample = samples_.at(method.name());
    const auto expect = [&](const char* who, const std::string& key, absl::StatusCode code,
                            absl::string_view reason) {
      const auto answer = Call(key, method.name(), sample.request);
      tally_.Expect(answer.status().code() == code && ReasonOf(answer.status()) == reason,
                    absl::StrCat(method.name(), " must refuse ", who), Show(answer));
    };
    const absl::StatusCode unknown = absl::StatusCode::kUnauthenticated;
    expect("no key", "", unknown, reasons::kKeyMissing);
    expect("a wrong key", "shk_" + RandomHex(32), unknown, reasons::kKeyInvalid);
    expect("an expired key", expired_, unknown, reasons::kKeyExpired);
    expect("a revoked key", revoked_, unknown, reasons::kKeyRevoked);
    expect("a key with every other role", without_.at(RoleOf(&method)),
           absl::StatusCode::kPermissionDenied, reasons::kRoleMissing);

    const auto answer = Call(stranger_, method.name(), sample.request);
    const bool kept_out =
        answer.ok() ? sample.evidence.empty() || !absl::StrContains(*answer, sample.evidence)
                    : absl::IsNotFound(answer.status()) ||
                          ReasonOf(answer.status()) == reasons::kOtherTenant;
    tally_.Expect(kept_out, method.name() + " must keep out another tenant", Show(answer));
    return absl::OkStatus();
  }

  void CheckAdmission(const Method& method) {
    const Sample& sample = samples_.at(method.name());
    const std::string& key =
        sample.of_default_tenant ? bootstrap() : with_only_.at(RoleOf(&method));
    auto answer = Call(key, method.name(), sample.request);
    // A session that never starts has no wait, desktop, doubt or routine. These errors show that
    // the call reached it.
    if (const std::string reason = ReasonOf(answer.status());
        reason == reasons::kWaitClosed || reason == reasons::kWrongMode ||
        reason == reasons::kNotInDoubt || reason == reasons::kNotReplayable ||
        reason == reasons::kRoutineNotFound || reason == reasons::kTurnRejected) {
      answer = absl::StrCat(reason, ": ", answer.status().message());
    }
    tally_.Expect(answer.ok() && absl::StrContains(*answer, sample.evidence),
                  method.name() + " must serve a right key", Show(answer));
    std::cout << "checked " << method.full_name() << " (" << auth::RoleName(RoleOf(&method))
              << ")\n";
  }

  void CleanUp() const {
    for (const std::string& key : {owner_, stranger_}) {
      Call(key, "CancelSessions", kSelector).IgnoreError();
    }
    for (const std::string& name : key_names_) Revoke(name).IgnoreError();
  }

  static constexpr char kSelector[] = "selector {labels {key: 'access' value: 'check'}}";

  const PublicPorts& ports_;
  Tally& tally_;
  const std::string tenant_ = "access-check-" + RandomHex(4);
  std::vector<const Method*> methods_;
  // Both by the method's name.
  std::map<std::string, std::pair<std::string, const Method*>> routes_;
  std::map<std::string, Sample> samples_;
  // The session that `BlobOf` last read.
  std::string with_blob_;

  std::vector<std::string> key_names_;
  // Secrets. All but the stranger's are of `tenant_`.
  std::string owner_;
  std::string stranger_;
  std::string expired_;
  std::string revoked_;
  std::map<v1::Role, std::string> with_only_;
  std::map<v1::Role, std::string> without_;
};

}  // namespace

absl::Status CheckPublicPorts(const PublicPorts& ports, Tally& tally) {
  return PublicCheck(ports, tally).Run();
}

}  // namespace steadyhand::access_check
