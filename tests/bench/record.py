"""Starts a PostgreSQL with fsync on, and recorders on its databases."""

import argparse
import contextlib
import socket
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import grpc

from programs import TIMEOUT_SECONDS, BenchError, first_line, output_of, running, scratch_folder

# The answer of the health service that says SERVING.
SERVING = b"\x08\x01"


@dataclass(frozen=True)
class Database:
    url: str
    # PostgreSQL's programs, and ours.
    tools: Path
    programs: Path
    folder: Path

    def sql(self, statement: str) -> str:
        return output_of([str(self.tools / "psql"), "-XAtq", "-c", statement, self.url]).strip()

    def create(self, name: str) -> "Database":
        """Another database on the same server."""
        self.sql(f"CREATE DATABASE {name}")
        return replace(self, url=self.url.replace("/postgres?", f"/{name}?"))

    def load(self, *arguments: object) -> str:
        return output_of([str(self.programs / "history-load"), *map(str, arguments)], 3600)


@dataclass(frozen=True)
class Recorder:
    address: str
    journal: str
    pid: int
    channel: grpc.Channel


def folder_on_disk(parent: Path) -> contextlib.AbstractContextManager[Path]:
    if output_of(["stat", "--file-system", "--format=%T", str(parent)]).strip() == "tmpfs":
        raise BenchError(f"{parent} is in memory, where fsync does nothing: pass --data")
    return scratch_folder(parent)


@contextlib.contextmanager
def postgres(options: argparse.Namespace) -> Iterator[Database]:
    with (
        folder_on_disk(options.data) as folder,
        running([str(options.bin / "history-load"), "postgres", str(folder)], folder) as server,
    ):
        url, tools = first_line(server).split(" ", 1)
        yield Database(url, Path(tools), options.bin, folder)


@contextlib.contextmanager
def reserved_addresses(count: int) -> Iterator[list[str]]:
    """Ports that no other program is given meanwhile, but on which gRPC can listen."""
    with contextlib.ExitStack() as scope:
        holders = [scope.enter_context(socket.socket()) for _ in range(count)]
        for holder in holders:
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
        yield [f"127.0.0.1:{holder.getsockname()[1]}" for holder in holders]


def free_addresses() -> list[str]:
    with reserved_addresses(2) as addresses:
        return addresses


def await_serving(channel: grpc.Channel) -> None:
    watch: Any = channel.unary_stream("/grpc.health.v1.Health/Watch")
    try:
        answers = watch(b"", timeout=TIMEOUT_SECONDS, wait_for_ready=True)
        while next(answers) != SERVING:
            pass
    except grpc.RpcError as error:
        raise BenchError(f"the recorder did not become ready: {error}") from None
    answers.cancel()


@contextlib.contextmanager
def recorder(database: Database) -> Iterator[Recorder]:
    address, journal = free_addresses()
    program = str(database.programs / "steadyhand-recorder")
    command = [program, "--listen", address, "--journal-listen", journal]
    home = Path(tempfile.mkdtemp(dir=database.folder))
    with (
        running(command, home, STEADYHAND_DATABASE_URL=database.url) as process,
        grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        await_serving(channel)
        # That is also what it says for an instant as it starts, whereas this waits for the schema.
        call: Any = channel.unary_unary("/steadyhand.v1.Recorder/GetRetention")
        call(b"", timeout=TIMEOUT_SECONDS)
        yield Recorder(address, journal, process.pid, channel)
