"""One service's address, and calls to it that outlast lost replies and restarts."""

import codecs
import math
import random
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import grpc

from steadyhand._errors import ApiError, Error, TimedOut, Unavailable
from steadyhand._status import translate

if TYPE_CHECKING:
    from grpc import UnaryStreamMultiCallable, UnaryUnaryMultiCallable

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Whole = TypeVar("Whole")

# All times are in seconds.
_ATTEMPT_TIME = 15.0
# A call that waits for a desktop, a model or a person is sent again this often.
_WAITING_ATTEMPT_TIME = 60.0
_TRANSFER_TIME = 300.0
_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0
_UPLOAD_PIECE_BYTES = 1 << 20

_OPTIONS: Sequence[tuple[str, int | str]] = (
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.keepalive_timeout_ms", 5000),
    ("grpc.http2.ping_timeout_ms", 5000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Despite its name, this is the time limit of one attempt to connect.
    ("grpc.min_reconnect_backoff_ms", 5000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.service_config_disable_resolution", 1),
    # As for the command line: a proxy in the environment is meant for other traffic.
    ("grpc.enable_http_proxy", 0),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.max_receive_message_length", 128 << 20),
)


@dataclass(frozen=True)
class Access:
    """What the channels of one client share."""

    api_key: str = field(repr=False)
    ca: str
    retry_for: float


class _Retries:
    """The patience of one logical call."""

    def __init__(self, retry_for: float, timeout: float | None, closed: threading.Event) -> None:
        self._retry_for = retry_for
        self._deadline = math.inf if timeout is None else time.monotonic() + timeout
        self._closed = closed
        self._unanswered: ApiError | None = None
        self.note_progress()

    def note_progress(self) -> None:
        self._failing_since = math.inf
        self._pause = _FIRST_PAUSE

    def time_left(self) -> float:
        return self._deadline - time.monotonic()

    def pause_or_raise(self, error: ApiError) -> None:
        if not isinstance(error, Unavailable) and error.retry_after is None:
            raise error from None
        if isinstance(error, Unavailable):
            self._unanswered = error
        now = time.monotonic()
        self._failing_since = min(self._failing_since, now)
        pause = (error.retry_after or 0) + self._pause * random.uniform(0.5, 1)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE)
        end = min(self._deadline, self._failing_since + self._retry_for)
        if now + pause > end or self._closed.wait(pause):
            # Being turned away unread says nothing of what an earlier try has done.
            unread = error.reason == "TOO_MANY_CALLS"
            raise (self._unanswered if unread and self._unanswered else error) from None


class Channel:
    """Thread-safe. Every attempt sends the same request, and so the same request id."""

    def __init__(self, service: str, address: str, access: Access) -> None:
        self._peer = f"the {service} at {address}"
        self._retry_for = access.retry_for
        self._metadata = (("authorization", f"Bearer {access.api_key}"),) if access.api_key else ()
        self._closed = threading.Event()
        target = ("ipv4:" if "," in address else "dns:///") + address
        if access.ca:
            credentials = grpc.ssl_channel_credentials(_read_authorities(access.ca))
            self.grpc = grpc.secure_channel(target, credentials, _OPTIONS)
        else:
            self.grpc = grpc.insecure_channel(target, _OPTIONS)

    def close(self) -> None:
        self._closed.set()
        self.grpc.close()

    def call(
        self,
        method: "UnaryUnaryMultiCallable[Request, Reply]",
        request: Request,
        *,
        waits: bool = False,
        timeout: float | None = None,
    ) -> Reply:
        """`waits`: the service holds its answer back until something has happened."""
        return self._retry(
            lambda limit: method(request, timeout=limit, metadata=self._metadata),
            _WAITING_ATTEMPT_TIME if waits else _ATTEMPT_TIME,
            waits=waits,
            timeout=timeout,
            request_id=getattr(request, "request_id", ""),
        )

    def upload(
        self,
        method: "grpc.StreamUnaryMultiCallable[Request, Reply]",
        data: bytes,
        wrap: Callable[[bytes], Request],
    ) -> Reply:
        def pieces() -> Iterator[Request]:
            for start in range(0, len(data), _UPLOAD_PIECE_BYTES):
                yield wrap(data[start : start + _UPLOAD_PIECE_BYTES])

        return self._retry(
            lambda limit: method(pieces(), timeout=limit, metadata=self._metadata), _TRANSFER_TIME
        )

    def consume(
        self,
        method: "UnaryStreamMultiCallable[Request, Reply]",
        request: Request,
        read: Callable[[Iterator[Reply]], Whole],
        attempt_time: float = _TRANSFER_TIME,
    ) -> Whole:
        """For a stream that cannot be resumed. If it breaks, `read` gets a new one."""

        def attempt(limit: float) -> Whole:
            stream = method(request, timeout=limit, metadata=self._metadata)
            try:
                return read(stream)
            finally:
                stream.cancel()

        return self._retry(attempt, attempt_time)

    def follow(
        self,
        method: "UnaryStreamMultiCallable[Request, Reply]",
        request: Request,
        timeout: float | None = None,
    ) -> Generator[Reply, None, None]:
        """After a break it sends `request` again, so the consumer keeps its place in there."""
        retries = _Retries(self._retry_for, timeout, self._closed)
        while True:
            self._check_open()
            began = time.monotonic()
            # It ends with its session, and keepalive finds a peer that is gone.
            limit = None if timeout is None else retries.time_left()
            stream = method(request, timeout=limit, metadata=self._metadata)
            try:
                for item in stream:
                    retries.note_progress()
                    yield item
                return
            except grpc.RpcError as failure:
                if retries.time_left() <= 0:
                    raise TimedOut(f"still waiting for {self._peer} after {timeout} s") from None
                if time.monotonic() - began > _ATTEMPT_TIME:
                    retries.note_progress()
                retries.pause_or_raise(translate(failure, self._peer, ""))
            finally:
                stream.cancel()

    def _retry(
        self,
        attempt: Callable[[float], Reply],
        attempt_time: float,
        *,
        waits: bool = False,
        timeout: float | None = None,
        request_id: str = "",
    ) -> Reply:
        retries = _Retries(self._retry_for, timeout, self._closed)
        while True:
            self._check_open()
            began = time.monotonic()
            try:
                return attempt(min(attempt_time, retries.time_left()))
            except grpc.RpcError as failure:
                # A peer that is away fails sooner, so this one was there and waiting.
                if waits and time.monotonic() - began > _ATTEMPT_TIME:
                    retries.note_progress()
                    expired = failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED
                    if expired and retries.time_left() > 0:
                        continue
                retries.pause_or_raise(translate(failure, self._peer, request_id))

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise Error("the client is closed")


def _read_authorities(path: str) -> bytes:
    pem = Path(path).read_bytes().removeprefix(codecs.BOM_UTF8)
    if pem.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError(f"{path} is in UTF-16. Save it as UTF-8")
    if b"-----BEGIN CERTIFICATE-----" not in pem:
        raise ValueError(f"{path} holds no PEM certificate")
    return pem
