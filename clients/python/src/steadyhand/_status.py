"""Turns gRPC's failures into this package's."""

from collections.abc import Iterable
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

from steadyhand import _errors

_TYPES: dict[grpc.StatusCode, type[_errors.ApiError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: _errors.InvalidArgument,
    grpc.StatusCode.UNAUTHENTICATED: _errors.Unauthenticated,
    grpc.StatusCode.PERMISSION_DENIED: _errors.PermissionDenied,
    grpc.StatusCode.NOT_FOUND: _errors.NotFound,
    grpc.StatusCode.ALREADY_EXISTS: _errors.AlreadyExists,
    grpc.StatusCode.FAILED_PRECONDITION: _errors.FailedPrecondition,
    grpc.StatusCode.RESOURCE_EXHAUSTED: _errors.ResourceExhausted,
    grpc.StatusCode.UNAVAILABLE: _errors.Unavailable,
    grpc.StatusCode.DEADLINE_EXCEEDED: _errors.Unavailable,
    grpc.StatusCode.CANCELLED: _errors.Unavailable,
}
_TYPES_BY_REASON: dict[str, type[_errors.ApiError]] = {
    "ALREADY_COMMITTED": _errors.AlreadyCommitted,
    "ALREADY_RETRIED": _errors.AlreadyRetried,
    "LEGAL_HOLD": _errors.LegalHold,
    "NOT_IN_DOUBT": _errors.NotInDoubt,
    "NOT_REPLAYABLE": _errors.NotReplayable,
    "ROUTINE_NOT_FOUND": _errors.RoutineNotFound,
    "SESSION_IN_DOUBT": _errors.SessionInDoubt,
    "UNEXPLAINED_TEXT": _errors.UnexplainedText,
}
# Without a reason of ours, these stand for a stream that a proxy or the network broke.
_BROKEN_STREAM = (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN)


def translate(failure: grpc.RpcError, peer: str, request_id: str) -> _errors.ApiError:
    info = error_details_pb2.ErrorInfo()
    retry = error_details_pb2.RetryInfo()
    trailers: Iterable[Any] = failure.trailing_metadata() or ()
    for key, value in trailers:
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                # Each takes only a detail of its own type.
                detail.Unpack(info)
                detail.Unpack(retry)
    code = failure.code()
    kind = _TYPES_BY_REASON.get(info.reason) or _TYPES.get(code, _errors.ApiError)
    if code in _BROKEN_STREAM and not info.reason:
        kind = _errors.Unavailable
    message = failure.details() or ""
    if kind is _errors.Unavailable or code == grpc.StatusCode.UNIMPLEMENTED:
        message = f"no answer from {peer}: {message}"
    delay = retry.retry_delay.ToNanoseconds() / 1e9 if retry.HasField("retry_delay") else None
    return kind(code.name, info.reason or code.name, message, request_id, delay)
