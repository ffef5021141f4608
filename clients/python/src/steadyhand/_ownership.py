"""Ends a session when the code that created it is left, however that happens."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeVar

from steadyhand import v1
from steadyhand._errors import ApiError, CommitInDoubt, Error, PermissionDenied, Unavailable
from steadyhand._services import Planner
from steadyhand._session import Session

S = TypeVar("S", bound=Session)

_END_SECONDS = 10


@contextlib.contextmanager
def owned(
    planner: Planner, request: v1.CreateSessionRequest, handle: Callable[[str], S]
) -> Iterator[S]:
    """Creates a session, and cancels it unless it has ended. It never claims a goal."""
    name = ""
    try:
        name = planner.call(planner.stub.CreateSession, request).name
        yield handle(name)
    except BaseException as error:
        if isinstance(error, Unavailable) and not _is_driven(request):
            error.add_note(f"It may be running. Repeat with request_id={request.request_id!r}.")
            raise
        refused = not name and isinstance(error, ApiError) and not isinstance(error, Unavailable)
        try:
            if not refused:
                name = name or _find(planner, request)
                _release(handle(name), request, f"its caller stopped with {type(error).__name__}")
        except CommitInDoubt as doubt:
            if doubt.args != error.args:
                error.add_note(str(doubt))
        except Error as second:
            which = name or f"A session of request_id={request.request_id!r}"
            error.add_note(f"{which} may be left to run into its limits: {second}")
        raise
    _release(handle(name), request, "its caller left without finishing")


def _is_driven(request: v1.CreateSessionRequest) -> bool:
    """Whether the session does nothing until its caller says so."""
    return request.spec.mode in (v1.MODE_DIRECT, v1.MODE_PREDICT)


def _find(planner: Planner, request: v1.CreateSessionRequest) -> str:
    """The session of a request that got no answer."""
    # A look-up could overtake the request. A repeat cannot miss.
    return planner.call(planner.stub.CreateSession, request, timeout=_END_SECONDS).name


def _release(session: Session, request: v1.CreateSessionRequest, reason: str) -> None:
    # A hold after a failure was asked for, and ends by itself.
    if request.spec.desktop.HasField("hold_after_failure") and any(
        wait.kind == v1.WAIT_KIND_HELD for wait in session.get().waits
    ):
        return
    state = session.cancel(reason)
    if not state.HasField("result"):
        # A key that may only run sessions cannot see the end.
        with contextlib.suppress(PermissionDenied):
            state = session.wait(_END_SECONDS)
    if state.result.commit == v1.COMMIT_IN_DOUBT:
        raise CommitInDoubt(session.name, state.result)
