"""A whole local stack, with fsync on, whose model is the stand-in. Times are Unix seconds."""

import argparse
import contextlib
import itertools
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import grpc

from executor_client import load_messages
from programs import TIMEOUT_SECONDS, BenchError, first_line, local_stack, running
from record import folder_on_disk

LONGEST_SESSION_SECONDS = 600
SUCCEEDED = "SESSION_STATE_SUCCEEDED"
IDLE = "EXECUTOR_STATE_IDLE"
PRESS_RETURN = {"calls": [{"name": "key", "input": {"text": "Return"}}]}
DONE = {"text": "Done."}


@dataclass(frozen=True)
class Exchange:
    """A call of the model, as the stand-in saw it."""

    arrived: float
    received: float
    answered: float
    conversation: int
    summary: bool
    size: int
    images: int


@dataclass(frozen=True)
class Step:
    overhead_ms: float
    # The request that ends it.
    request: Exchange

    def upload_ms(self) -> float:
        return (self.request.received - self.request.arrived) * 1000


def seconds_of(event: Any) -> float:
    return float(event.time.ToNanoseconds() / 1e9)


def actions_seconds(batch: Any) -> float:
    return float(sum(r.duration.ToNanoseconds() for r in batch.batch_finished.results) / 1e9)


def steps_of(exchanges: list[Exchange], batches: list[Any]) -> list[Step]:
    """Each lasts from a reply's last byte to the next request's first, less its actions' time.

    A compaction counts for the step that asked for it, without its upload and its answer.
    """
    steps: list[Step] = []
    for before, after in itertools.pairwise(exchanges):
        actions = sum(
            actions_seconds(batch)
            for batch in batches
            if before.answered < seconds_of(batch) < after.arrived
        )
        earlier = steps.pop().overhead_ms if before.summary else 0
        steps.append(Step(earlier + (after.arrived - before.answered - actions) * 1000, after))
    return steps


def await_true(probe: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not probe():
        if time.monotonic() > deadline:
            raise BenchError(f"gave up waiting for {what}")
        time.sleep(0.05)


def name_of(message: Any, field: str) -> str:
    """That of an enum's value."""
    values = message.DESCRIPTOR.fields_by_name[field].enum_type.values_by_number
    return str(values[getattr(message, field)].name)


def cpu_seconds(pid: int, with_children: bool = False) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = sum(map(int, fields[11 : 15 if with_children else 13])) / os.sysconf("SC_CLK_TCK")
    if with_children:
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                seconds += cpu_seconds(int(child))
    return seconds


class Stack:
    def __init__(self, folder: Path, model: int, variables: dict[str, str]) -> None:
        self.folder = folder / "stack"
        self._timings = folder / "timings"
        self._model = model
        self._messages = load_messages(folder) | load_messages(
            folder, "steadyhand/v1/recorder.proto"
        )
        self._metadata = (("authorization", f"Bearer {variables['STEADYHAND_API_KEY']}"),)
        self._channels = {
            service: grpc.insecure_channel(
                variables[f"STEADYHAND_{service.upper()}"], [("grpc.enable_http_proxy", 0)]
            )
            for service in ("Planner", "Recorder")
        }

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def create(self, task: str, **desktop: Any) -> str:
        limits = {"max_steps": 1000, "max_cost_micros": 10**9}
        spec = {"goals": [{"task": task}], "desktop": desktop, "limits": limits}
        return str(self._call("Planner/CreateSession", "Session", spec=spec).name)

    def await_success(self, name: str) -> None:
        session = self._call("Planner/WaitSession", "Session", name=name)
        if name_of(session, "state") != SUCCEEDED:
            raise BenchError(f"{name} did not succeed: {session.result}")

    def await_idle(self, pool: str, executors: int) -> None:
        def is_warm() -> bool:
            pools = self._call("Planner/ListPools", "ListPoolsResponse").pools
            members = [member for each in pools if each.name == pool for member in each.executors]
            return sum(name_of(member, "state") == IDLE for member in members) == executors

        await_true(is_warm, f"{executors} idle executors")

    def events(self, name: str, *kinds: str) -> Iterator[Any]:
        token = ""
        while True:
            page = self._call(
                "Recorder/ListEvents",
                "ListEventsResponse",
                session=name,
                page_token=token,
                kinds=kinds,
            )
            yield from page.events
            if not (token := page.next_page_token):
                return

    def exchanges(self) -> list[Exchange]:
        """Those that have ended, in the order of their arrival."""
        exchanges = []
        for line in map(json.loads, self._timings.read_text().splitlines()):
            if line["status"] != 200:
                raise BenchError(f"the stand-in refused a request: {line}")
            times = (line[name] / 1e6 for name in ("arrived", "received", "answered"))
            facts = (line[name] for name in ("conversation", "summary", "bytes", "images"))
            exchanges.append(Exchange(*times, *facts))
        return sorted(exchanges, key=lambda exchange: exchange.arrived)

    def cpu_seconds(self) -> dict[str, float]:
        """What each process has used so far."""
        return {
            "planner": cpu_seconds(self._pid("planner-0")),
            "recorder": cpu_seconds(self._pid("recorder")),
            "PostgreSQL": cpu_seconds(self._pid("postgres"), with_children=True),
            "executor": cpu_seconds(self._pid("executor-0")),
            "stand-in": cpu_seconds(self._model),
        }

    def planner_peak_bytes(self) -> int:
        status = Path(f"/proc/{self._pid('planner-0')}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024

    def database_bytes(self, part: str) -> int:
        files = (self.folder / "postgres/server/data" / part).rglob("*")
        return sum(file.stat().st_size for file in files)

    def _pid(self, process: str) -> int:
        return int((self.folder / f"run/{process}.pid").read_text())

    def _call(self, method: str, response: str, **fields: Any) -> Any:
        service, name = method.split("/")
        request = self._messages[f"steadyhand.v1.{name}Request"](**fields).SerializeToString()
        call: Any = self._channels[service].unary_unary(f"/steadyhand.v1.{method}")
        try:
            answer = call(request, timeout=LONGEST_SESSION_SECONDS, metadata=self._metadata)
        except grpc.RpcError as error:
            raise BenchError(f"{name} failed: {error}") from None
        return self._messages[f"steadyhand.v1.{response}"].FromString(answer)


@contextlib.contextmanager
def planner_stack(
    options: argparse.Namespace, conversations: list[dict[str, Any]], config: dict[str, Any]
) -> Iterator[Stack]:
    """`conversations` are the stand-in's, and `config` is the planner's."""
    with contextlib.ExitStack() as scope:
        folder = scope.enter_context(folder_on_disk(options.data))
        script, settings = folder / "script.json", folder / "planner.json"
        script.write_text(json.dumps({"log_bodies": False, "conversations": conversations}))
        settings.write_text(json.dumps(config))
        program = str(options.bin / "steadyhand-stand-in-model")
        command = [program, f"--script={script}", f"--timings={folder / 'timings'}"]
        model = scope.enter_context(running(command, folder))
        keys = {"ANTHROPIC_BASE_URL": first_line(model), "ANTHROPIC_API_KEY": "stand-in-key"}
        up = local_stack(options.bin, folder, [f"--config={settings}"], **keys)
        stack = Stack(folder, model.pid, scope.enter_context(up))
        yield scope.enter_context(contextlib.closing(stack))
