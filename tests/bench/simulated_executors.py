"""Executors without desktops, which serve the real protocol over mutual TLS on a port each."""

import asyncio
import contextlib
import hashlib
import io
import itertools
import random
import secrets
import string
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import grpc
from PIL import Image, ImageDraw, ImageFont

from executor_client import OUTCOME_DONE, PACKAGE, load_messages
from programs import TIMEOUT_SECONDS

WIDTH, HEIGHT = 1280, 800
SCREEN = {"width": WIDTH, "height": HEIGHT}
# About what a key with its settled screenshot takes.
ACTION_SECONDS = 0.08
END_CHUNK_BYTES = 12


def text_png() -> bytes:
    picture, letters = Image.new("RGB", (WIDTH, HEIGHT), "white"), random.Random(0)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
    for y in range(0, HEIGHT, 13):
        line = "".join(letters.choices(string.ascii_lowercase + " " * 5, k=240))
        pen.text((0, y), line, "black", font)
    png = io.BytesIO()
    picture.save(png, "PNG", compress_level=1)
    return png.getvalue()


class Screenshots:
    """One page of text, with a comment that gives each copy a digest of its own."""

    def __init__(self) -> None:
        png = text_png()
        self._start, self._end = png[:-END_CHUNK_BYTES], png[-END_CHUNK_BYTES:]
        self._hash = hashlib.sha256(self._start)
        self._numbers = itertools.count()

    def take(self) -> dict[str, Any]:
        text = b"Comment\0%09d" % next(self._numbers)
        check = zlib.crc32(b"tEXt" + text).to_bytes(4)
        rest = len(text).to_bytes(4) + b"tEXt" + text + check + self._end
        digest = self._hash.copy()
        digest.update(rest)
        data = self._start + rest
        ref = {"sha256": digest.hexdigest(), "size_bytes": len(data), "media_type": "image/png"}
        return {"ref": ref, "data": data}


class Pool:
    """What the executors share."""

    def __init__(self, folder: Path) -> None:
        self.messages = load_messages(folder)
        self.screenshots = Screenshots()
        # By session: when each batch began, and when its report was ready.
        self.batches: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def encode(self, message: str, **fields: Any) -> bytes:
        return bytes(self.messages[f"{PACKAGE}.{message}"](**fields).SerializeToString())


class Executor:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._session: Any = None
        self._token = self._last_batch = ""
        self._changed = asyncio.Event()

    def handler(self) -> Any:
        methods: dict[str, Any] = {
            "WatchStatus": grpc.unary_stream_rpc_method_handler(self._watch_status)
        }
        for call in (self._acquire, self._renew, self._perform, self._fence, self._release):
            name = call.__name__.strip("_").title()
            parse = self._pool.messages[f"{PACKAGE}.{name}Request"].FromString
            methods[name] = grpc.unary_unary_rpc_method_handler(call, parse)
        return grpc.method_handlers_generic_handler(f"{PACKAGE}.Executor", methods)

    async def _watch_status(self, _request: Any, _context: Any) -> AsyncIterator[bytes]:
        while True:
            changed = self._changed
            state = "EXECUTOR_STATE_IDLE" if self._session is None else "EXECUTOR_STATE_LEASED"
            yield self._pool.encode(
                "ExecutorStatus", state=state, session=self._session, screen_size=SCREEN
            )
            await changed.wait()

    async def _acquire(self, request: Any, context: Any) -> bytes:
        if self._session is not None:
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, "the desktop is taken")
        self._lend(request.session)
        return self._pool.encode("AcquireResponse", token=self._token, screen_size=SCREEN)

    async def _renew(self, request: Any, context: Any) -> bytes:
        if request.lease.token != self._token:
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, "the lease is unknown")
        return b""

    async def _perform(self, request: Any, context: Any) -> bytes:
        start = time.time()
        if (request.lease.token, request.previous_batch_hash) != (self._token, self._last_batch):
            await context.abort(grpc.StatusCode.FAILED_PRECONDITION, "the batch is out of turn")
        self._last_batch = request.batch_hash
        await asyncio.sleep(ACTION_SECONDS)
        blob = self._pool.screenshots.take()
        results: list[dict[str, Any]] = [{"outcome": OUTCOME_DONE} for _ in request.actions]
        results[-1]["frame"] = {"image": blob["ref"], "size": SCREEN, "native_size": SCREEN}
        self._pool.batches[self._session.name].append((start, time.time()))
        return self._pool.encode(
            "BatchReport", batch_hash=self._last_batch, results=results, blobs=[blob]
        )

    async def _fence(self, _request: Any, _context: Any) -> bytes:
        return self._pool.encode("BatchReport", batch_hash=self._last_batch)

    async def _release(self, request: Any, _context: Any) -> bytes:
        if request.session == self._session:
            self._lend(None)
        return b""

    def _lend(self, session: Any) -> None:
        self._session, self._token, self._last_batch = session, secrets.token_hex(), ""
        self._changed.set()
        self._changed = asyncio.Event()


async def serve(
    pool: Pool, addresses: list[str], tls: Path, started: Future[None], stop: Future[None]
) -> None:
    key, chain, authority = ((tls / name).read_bytes() for name in ("tls.key", "tls.crt", "ca.crt"))
    credentials = grpc.ssl_server_credentials([(key, chain)], authority, require_client_auth=True)
    # The planner's keepalive pings are no abuse.
    options = [("grpc.http2.max_ping_strikes", 0)]
    servers = [grpc.aio.server(None, [Executor(pool).handler()], None, options) for _ in addresses]
    for server, address in zip(servers, addresses, strict=True):
        server.add_secure_port(address, credentials)
        await server.start()
    started.set_result(None)
    await asyncio.wrap_future(stop)
    await asyncio.gather(*(server.stop(None) for server in servers))


@contextlib.contextmanager
def simulated_executors(addresses: list[str], stack_folder: Path) -> Iterator[Pool]:
    pool = Pool(stack_folder.parent)
    started: Future[None] = Future()
    stop: Future[None] = Future()
    work = serve(pool, addresses, stack_folder / "trust/executor", started, stop)
    thread = threading.Thread(target=asyncio.run, args=(work,), daemon=True)
    thread.start()
    try:
        started.result(TIMEOUT_SECONDS)
        yield pool
    finally:
        stop.set_result(None)
        thread.join(TIMEOUT_SECONDS)
