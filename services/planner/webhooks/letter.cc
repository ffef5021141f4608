#include "services/planner/webhooks/letter.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/hmac.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/text_file.h"
#include "services/lib/session/time.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kLeastKeyBytes = 24;
constexpr size_t kMostKeyBytes = 64;
constexpr size_t kMaxKeyFileBytes = 1024;

std::string QuotedTime(const google::protobuf::Timestamp& time) {
  return Quote(absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", FromProto(time), absl::UTCTimeZone()));
}

std::string WaitMembers(const v1::Event& event) {
  const v1::OpenWait& wait = event.wait_started().wait();
  return absl::StrCat(R"("waitId":)", event.sequence(), R"(,"waitKind":)",
                      Quote(v1::WaitKind_Name(wait.kind())), R"(,"expireTime":)",
                      QuotedTime(wait.expire_time()));
}

std::string EndMembers(const v1::SessionEnded& ending) {
  const v1::SessionResult& result = ending.result();
  return absl::StrCat(R"("state":)", Quote(v1::SessionState_Name(ending.state())),
                      R"(,"failureReason":)",
                      Quote(v1::FailureReason_Name(result.failure_reason())), R"(,"verification":)",
                      Quote(v1::Verification_Name(result.verification())), R"(,"commit":)",
                      Quote(v1::Commit_Name(result.commit())), R"(,"inputSent":)",
                      result.input_sent() ? "true" : "false");
}

std::string Signature(const std::string& key, const std::string& content) {
  return "v1," + absl::Base64Escape(Hmac(key, content));
}

}  // namespace

absl::StatusOr<SigningKeys> ReadSigningKeys(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kMaxKeyFileBytes));
  const std::string form = absl::StrCat("must hold a key a line: whsec_, then ", kLeastKeyBytes,
                                        " to ", kMostKeyBytes, " bytes in base64");
  SigningKeys keys;
  for (NumberedLine line : FilledLines(text)) {
    std::string& key = keys.emplace_back();
    if (!absl::ConsumePrefix(&line.text, "whsec_") || !absl::Base64Unescape(line.text, &key) ||
        key.size() < kLeastKeyBytes || key.size() > kMostKeyBytes) {
      return InFile(path, ErrorAtLine(line.number, "the file " + form));
    }
  }
  if (keys.empty()) return absl::InvalidArgumentError(absl::StrCat(path, " ", form));
  return keys;
}

Letter WriteLetter(const wire::Delivery& delivery) {
  const v1::Event& event = delivery.event();
  const bool waits = event.has_wait_started();
  // The row's number would come round again after the database is restored from a backup.
  return {.id = "msg_" + Sha256Hex(event.hash() + delivery.url()).substr(0, 32),
          .body = absl::StrCat(
              R"({"type":)", Quote(waits ? "session.waiting" : "session.ended"), R"(,"timestamp":)",
              QuotedTime(event.time()), R"(,"data":{"tenant":)", Quote(delivery.session().tenant()),
              R"(,"session":)", Quote(event.session()), R"(,"sequence":)", event.sequence(), ",",
              waits ? WaitMembers(event) : EndMembers(event.session_ended()), "}}")};
}

std::vector<std::string> SignedHeaders(const Letter& letter, const SigningKeys& keys,
                                       absl::Time now) {
  const std::string timestamp = absl::StrCat(absl::ToUnixSeconds(now));
  const std::string content = absl::StrCat(letter.id, ".", timestamp, ".", letter.body);
  std::vector<std::string> signatures;
  for (const std::string& key : keys) signatures.push_back(Signature(key, content));
  return {"content-type: application/json", "webhook-id: " + letter.id,
          "webhook-timestamp: " + timestamp,
          "webhook-signature: " + absl::StrJoin(signatures, " ")};
}

}  // namespace steadyhand::planner
