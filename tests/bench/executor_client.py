"""Starts an executor on a display, and drives it as a planner would."""

import contextlib
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, message_factory

from programs import TIMEOUT_SECONDS, BenchError, first_line, running

PROTOS = Path(__file__).resolve().parents[2] / "proto"
PACKAGE = "steadyhand.internal.v1"
OUTCOME_DONE = 1
STATE_IDLE = 3
SESSION = {"tenant": "default", "name": "sessions/bench"}

Action = dict[str, Any]
SCREENSHOT: Action = {"screenshot": {}}


@dataclass(frozen=True)
class Shot:
    milliseconds: float
    png: bytes
    # The ActionResult.
    result: Any


def click(place: tuple[int, int]) -> Action:
    return {"click": {"target": {"point": {"x": place[0], "y": place[1]}}}}


def press(chord: str) -> Action:
    return {"press_keys": {"keys": chord.split("+")}}


def write(text: str) -> Action:
    return {"type_text": {"text": text}}


def launch(*command: str) -> Action:
    return {"launch": {"command": command}}


def load_messages(folder: Path, proto: str = "steadyhand/internal/v1/executor.proto") -> Any:
    output = folder / "descriptors"
    flags = [f"-I{PROTOS}", "--include_imports", f"--descriptor_set_out={output}"]
    subprocess.run(["protoc", *flags, proto], check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes())
    return message_factory.GetMessages(files.file)


class ExecutorClient:
    def __init__(
        self, pid: int, channel: grpc.Channel, messages: Any, image_size: tuple[int, int]
    ) -> None:
        self.pid = pid
        # The SettleSettings of each action.
        self.settle: dict[str, Any] = {}
        self._channel = channel
        self._messages = messages
        self._image_size = {"width": image_size[0], "height": image_size[1]}
        self.acquire()

    def acquire(self) -> None:
        self._last_batch = ""
        answer = self._call("Acquire", "AcquireResponse", session=SESSION, epoch=1)
        self._lease = {"token": answer.token, "epoch": 1}
        self._call("Renew", "RenewResponse", lease=self._lease)

    def watch_status(self) -> Iterator[Any]:
        """The status as it is, and then each new one."""
        parse = self._messages[f"{PACKAGE}.ExecutorStatus"].FromString
        call: Any = self._channel.unary_stream(f"/{PACKAGE}.Executor/WatchStatus", None, parse)
        statuses: Iterator[Any] = call(b"", timeout=TIMEOUT_SECONDS)
        return statuses

    def release(self) -> float:
        """Returns the milliseconds until it hears of a clean desktop on offer."""
        statuses = self.watch_status()
        next(statuses)
        start = time.perf_counter()
        self._call("Release", "ReleaseResponse", session=SESSION)
        next(status for status in statuses if status.state == STATE_IDLE)
        return (time.perf_counter() - start) * 1000

    def perform(self, action: Action) -> Shot:
        """Times one action, from building the request to holding the parsed report."""
        previous = self._last_batch
        self._last_batch = str(int(previous or 0) + 1)
        start = time.perf_counter()
        report = self._call(
            "Perform",
            "BatchReport",
            lease=self._lease,
            batch_hash=self._last_batch,
            previous_batch_hash=previous,
            actions=[action],
            image_size=self._image_size,
            settle=self.settle,
        )
        milliseconds = (time.perf_counter() - start) * 1000
        if report.results[0].outcome != OUTCOME_DONE or len(report.blobs) != 1:
            raise BenchError(f"{action} gave {report.results[0]} {report.desktop_lost}")
        return Shot(milliseconds, report.blobs[0].data, report.results[0])

    def _call(self, method: str, response: str, **fields: Any) -> Any:
        request = self._messages[f"{PACKAGE}.{method}Request"](**fields)
        call: Any = self._channel.unary_unary(f"/{PACKAGE}.Executor/{method}")
        answer = call(request.SerializeToString(), timeout=TIMEOUT_SECONDS)
        return self._messages[f"{PACKAGE}.{response}"].FromString(answer)


@contextlib.contextmanager
def running_executor(
    programs: Path, folder: Path, image_size: tuple[int, int] = (1280, 800), display: str = ""
) -> Iterator[ExecutorClient]:
    """Holds a lease on an executor, which makes a desktop of its own unless given a display."""
    messages = load_messages(folder)
    command = [str(programs / "steadyhand-executor"), "--listen", "127.0.0.1:0"]
    command += ["--dir", str(folder / "desktop"), *(["--display", display] if display else [])]
    with running(command, folder) as process:
        address = first_line(process).removeprefix("listening on ")
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(address, options) as channel:
            yield ExecutorClient(process.pid, channel, messages, image_size)
