"""The client of Steadyhand, on which models operate real desktops.

print(steadyhand.run("Open a terminal and tell me how much disk space is free").message)
"""

from steadyhand import actions, browser, v1
from steadyhand._client import Client, run
from steadyhand._desktop import Desktop
from steadyhand._errors import (
    ActionFailed,
    ActionInDoubt,
    AlreadyCommitted,
    AlreadyExists,
    AlreadyRetried,
    ApiError,
    CommitInDoubt,
    Error,
    FailedPrecondition,
    GoalNotReached,
    InvalidArgument,
    LegalHold,
    NotFound,
    NotInDoubt,
    NotReplayable,
    PermissionDenied,
    ResourceExhausted,
    RoutineNotFound,
    SessionCancelled,
    SessionError,
    SessionFailed,
    SessionInDoubt,
    TimedOut,
    Unauthenticated,
    Unavailable,
    UnexplainedText,
)
from steadyhand._filters import Filter
from steadyhand._handlers import CallerTool
from steadyhand._predictor import Predictor
from steadyhand._session import Result, Session

__version__ = "0.1.0"

__all__ = [
    "ActionFailed",
    "ActionInDoubt",
    "AlreadyCommitted",
    "AlreadyExists",
    "AlreadyRetried",
    "ApiError",
    "CallerTool",
    "Client",
    "CommitInDoubt",
    "Desktop",
    "Error",
    "FailedPrecondition",
    "Filter",
    "GoalNotReached",
    "InvalidArgument",
    "LegalHold",
    "NotFound",
    "NotInDoubt",
    "NotReplayable",
    "PermissionDenied",
    "Predictor",
    "ResourceExhausted",
    "Result",
    "RoutineNotFound",
    "Session",
    "SessionCancelled",
    "SessionError",
    "SessionFailed",
    "SessionInDoubt",
    "TimedOut",
    "Unauthenticated",
    "Unavailable",
    "UnexplainedText",
    "actions",
    "browser",
    "run",
    "v1",
]
