#pragma once

#include <absl/strings/string_view.h>

// The stable words that errors carry. An error without one gets its code's name.
namespace steadyhand::reasons {

// Seen by callers.
inline constexpr absl::string_view kAlreadyCommitted = "ALREADY_COMMITTED";
inline constexpr absl::string_view kAlreadyRetried = "ALREADY_RETRIED";
inline constexpr absl::string_view kBlobNotFound = "BLOB_NOT_FOUND";
inline constexpr absl::string_view kBrakeNotFound = "BRAKE_NOT_FOUND";
inline constexpr absl::string_view kBusinessKeyTaken = "BUSINESS_KEY_TAKEN";
inline constexpr absl::string_view kKeyExpired = "KEY_EXPIRED";
inline constexpr absl::string_view kKeyInvalid = "KEY_INVALID";
inline constexpr absl::string_view kKeyMissing = "KEY_MISSING";
inline constexpr absl::string_view kKeyNotFound = "KEY_NOT_FOUND";
inline constexpr absl::string_view kKeyRevoked = "KEY_REVOKED";
inline constexpr absl::string_view kLegalHold = "LEGAL_HOLD";
inline constexpr absl::string_view kModelKeyMissing = "MODEL_KEY_MISSING";
inline constexpr absl::string_view kNotInDoubt = "NOT_IN_DOUBT";
inline constexpr absl::string_view kNotReplayable = "NOT_REPLAYABLE";
inline constexpr absl::string_view kOtherTenant = "OTHER_TENANT";
inline constexpr absl::string_view kPoolLacksCapability = "POOL_LACKS_CAPABILITY";
inline constexpr absl::string_view kQueueFull = "QUEUE_FULL";
inline constexpr absl::string_view kRequestIdReused = "REQUEST_ID_REUSED";
inline constexpr absl::string_view kRequestNotFound = "REQUEST_NOT_FOUND";
inline constexpr absl::string_view kRoleMissing = "ROLE_MISSING";
inline constexpr absl::string_view kRoutineNotFound = "ROUTINE_NOT_FOUND";
inline constexpr absl::string_view kSessionEnded = "SESSION_ENDED";
inline constexpr absl::string_view kSessionInDoubt = "SESSION_IN_DOUBT";
inline constexpr absl::string_view kSessionNotEnded = "SESSION_NOT_ENDED";
inline constexpr absl::string_view kSessionNotFound = "SESSION_NOT_FOUND";
inline constexpr absl::string_view kSessionSucceeded = "SESSION_SUCCEEDED";
inline constexpr absl::string_view kTooManyCalls = "TOO_MANY_CALLS";
inline constexpr absl::string_view kTurnRejected = "TURN_REJECTED";
inline constexpr absl::string_view kUnexplainedText = "UNEXPLAINED_TEXT";
inline constexpr absl::string_view kWaitClosed = "WAIT_CLOSED";
inline constexpr absl::string_view kWrongMode = "WRONG_MODE";

// Between services.
inline constexpr absl::string_view kDesktopLost = "DESKTOP_LOST";
inline constexpr absl::string_view kExecutorBusy = "EXECUTOR_BUSY";
inline constexpr absl::string_view kLogMismatch = "LOG_MISMATCH";
inline constexpr absl::string_view kRecordDiverged = "RECORD_DIVERGED";
inline constexpr absl::string_view kStaleEpoch = "STALE_EPOCH";

}  // namespace steadyhand::reasons
