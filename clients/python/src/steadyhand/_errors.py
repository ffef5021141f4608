"""The exceptions. Each keeps its arguments in `args`, so that it can cross between processes."""

import contextlib
from collections.abc import Iterator

from steadyhand import v1


class Error(Exception):
    """The base of this package's exceptions."""


class ApiError(Error):
    """A call failed. `code` names the gRPC status, and `reason` is stable: see docs/api.md."""

    def __init__(
        self,
        code: str,
        reason: str,
        message: str,
        request_id: str = "",
        retry_after: float | None = None,
    ) -> None:
        super().__init__(code, reason, message, request_id, retry_after)
        self.code = code
        self.reason = reason
        self.message = message
        self.request_id = request_id
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


class InvalidArgument(ApiError):
    """The request is wrong. The message names the field."""


class UnexplainedText(InvalidArgument):
    """The session typed texts of no known source. Make each a parameter or a constant."""


class Unauthenticated(ApiError):
    """The key is missing, wrong, expired or revoked."""


class PermissionDenied(ApiError):
    """The key does not allow this."""


class NotFound(ApiError):
    """The key's tenant has no such thing."""


class RoutineNotFound(NotFound):
    """There is no routine of that name, or not in that version."""


class AlreadyExists(ApiError):
    """The request id or the business key is taken."""


class FailedPrecondition(ApiError):
    """The call does not fit the state of things, as when a session has ended."""


class SessionInDoubt(FailedPrecondition):
    """It cannot be retried or deleted until somebody has resolved it."""


class NotInDoubt(FailedPrecondition):
    """It did not end in doubt, so there is nothing to resolve."""


class AlreadyRetried(FailedPrecondition):
    """It has a retry, which `retried_by` of its `v1.Session` names."""


class AlreadyCommitted(FailedPrecondition):
    """It took effect, so its retry can have only goals that do not commit."""


class LegalHold(FailedPrecondition):
    """A legal hold on it, or on its tenant, keeps it from being deleted."""


class NotReplayable(FailedPrecondition):
    """The session cannot become a routine. The message says why."""


class ResourceExhausted(ApiError):
    """The queue stayed full, or the request is too large."""


class Unavailable(ApiError):
    """No answer came in time. The call may have taken effect: repeat it with `request_id`."""


class TimedOut(Error, TimeoutError):
    """What was waited for had not happened after `timeout`. The session goes on."""


class SessionError(Error):
    """A session ended, and not in success."""

    def __init__(self, name: str, result: v1.SessionResult) -> None:
        super().__init__(name, result)
        self.name = name
        self.result = result

    @property
    def reason(self) -> str:
        """Why it failed, such as "STEP_LIMIT". Empty if it did not, or for a reason too new."""
        known = v1.FailureReason.DESCRIPTOR.values_by_number.get(self.result.failure_reason)
        return known.name.removeprefix("FAILURE_REASON_") if known and known.number else ""

    @property
    def safe_to_repeat(self) -> bool:
        """Nothing was clicked, typed, launched or run, and nothing was committed."""
        committed = self.result.commit in (v1.COMMIT_COMMITTED, v1.COMMIT_IN_DOUBT)
        return not self.result.input_sent and not committed


class SessionFailed(SessionError):
    """It failed. `result.commit` says whether a goal had committed by then."""

    def __str__(self) -> str:
        return f"{self.name} failed with {self.reason}: {self.result.message}"


class SessionCancelled(SessionError):
    """Somebody stopped it."""

    def __str__(self) -> str:
        return f"{self.name} was cancelled: {self.result.message}"


class CommitInDoubt(SessionError):
    """A goal that commits may have taken effect. Not a `SessionFailed`, which callers retry."""

    def __str__(self) -> str:
        return f"{self.name} may have committed, so a person must look: {self.result.message}"


class ActionFailed(Error):
    """The action at `index` was refused or broke off. Those before it were done, and none after."""

    def __init__(self, response: v1.ActResponse, index: int) -> None:
        super().__init__(response, index)
        self.response = response
        self.index = index
        self.result = response.results[index]

    def __str__(self) -> str:
        return f"action {self.index} was not done: {self.result.message or self.response.message}"


class ActionInDoubt(Error):
    """The desktop was lost during an action, whose input may have been sent."""

    def __init__(self, response: v1.ActResponse, index: int) -> None:
        super().__init__(response, index)
        self.response = response
        self.index = index

    def __str__(self) -> str:
        return (
            f"action {self.index} may have been sent: {self.response.results[self.index].message}"
        )


class GoalNotReached(Error):
    """A claim failed its checks. The session goes on."""


@contextlib.contextmanager
def repeatable_as(request_id: str) -> Iterator[None]:
    """For a method of several calls: whichever fails, its error has the id for a repeat."""
    try:
        yield
    except ApiError as error:
        error.request_id = request_id
        error.args = (error.code, error.reason, error.message, request_id, error.retry_after)
        raise


def raise_unless_succeeded(
    name: str, state: v1.SessionState.ValueType, result: v1.SessionResult
) -> None:
    """For a session that has ended."""
    if result.commit == v1.COMMIT_IN_DOUBT:
        raise CommitInDoubt(name, result)
    if state == v1.SESSION_STATE_CANCELLED:
        raise SessionCancelled(name, result)
    if state != v1.SESSION_STATE_SUCCEEDED:
        raise SessionFailed(name, result)
