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


@dataclass(frozen=True)
class Shot:
    milliseconds: float
    png: bytes


def load_messages(folder: Path, proto: str = "steadyhand/internal/v1/executor.proto") -> Any:
    output = folder / "descriptors"
    flags = [f"-I{PROTOS}", "--include_imports", f"--descriptor_set_out={output}"]
    subprocess.run(["protoc", *flags, proto], check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes())
    return message_factory.GetMessages(files.file)


class ExecutorClient:
    def __init__(self, channel: grpc.Channel, messages: Any, image_size: tuple[int, int]) -> None:
        self._channel = channel
        self._messages = messages
        self._image_size = {"width": image_size[0], "height": image_size[1]}
        self._last_batch = ""
        session = {"tenant": "default", "name": "sessions/bench"}
        answer = self._call("Acquire", "AcquireResponse", session=session, epoch=1)
        self._lease = {"token": answer.token, "epoch": 1}
        self._call("Renew", "RenewResponse", lease=self._lease)

    def perform(self, action: dict[str, Any]) -> Shot:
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
        )
        milliseconds = (time.perf_counter() - start) * 1000
        if report.results[0].outcome != OUTCOME_DONE or len(report.blobs) != 1:
            raise BenchError(f"{action} gave {report.results[0]} {report.desktop_lost}")
        return Shot(milliseconds, report.blobs[0].data)

    def _call(self, method: str, response: str, **fields: Any) -> Any:
        request = self._messages[f"{PACKAGE}.{method}Request"](**fields)
        call: Any = self._channel.unary_unary(f"/{PACKAGE}.Executor/{method}")
        answer = call(request.SerializeToString(), timeout=TIMEOUT_SECONDS)
        return self._messages[f"{PACKAGE}.{response}"].FromString(answer)


@contextlib.contextmanager
def attached_executor(
    program: Path, display: str, image_size: tuple[int, int], folder: Path
) -> Iterator[ExecutorClient]:
    messages = load_messages(folder)
    command = [str(program), "--listen", "127.0.0.1:0", "--display", display, "--dir", str(folder)]
    with running(command, folder) as process:
        address = first_line(process).removeprefix("listening on ")
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(address, options) as channel:
            yield ExecutorClient(channel, messages, image_size)
