"""Starts llama.cpp's server and a local stack, and ends them with the trial."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

START_SECONDS = 300
STOP_SECONDS = 30


class TrialError(Exception):
    """The trial could not be run, which says nothing about the model."""


def bare_environment(home: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}


@contextlib.contextmanager
def started(command: list[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program in a process group of its own, of which nothing is left afterwards."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
    try:
        yield process
    finally:
        try:
            process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(STOP_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextlib.contextmanager
def serving(
    command: list[str], environment: Mapping[str, str], log: Path, is_ready: Callable[[], bool]
) -> Iterator[None]:
    with (
        log.open("wb") as output,
        started(command, env=environment, stdout=output, stderr=output) as process,
    ):
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                said = log.read_text(errors="replace")[-1000:]
                raise TrialError(f"{Path(command[0]).name} did not start:\n{said}")
            time.sleep(0.2)
        yield


def prepare(model: str) -> list[str]:
    """Returns the command that serves a model, which is fetched and converted if need be."""
    script = Path(__file__).with_name("prepare.sh")
    with started([str(script), model], stdout=subprocess.PIPE) as process:
        paths, _ = process.communicate()
    if process.returncode != 0:
        raise TrialError(f"{model} could not be prepared")
    server, weights, projector = paths.decode().splitlines()
    return [server, "--model", weights, "--mmproj", projector]


def properties(url: str) -> dict[str, Any]:
    """What llama.cpp's server says of itself, or nothing while it loads."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"{url}/props", timeout=10) as response:
            return json.load(response)
    except OSError:
        return {}


@contextlib.contextmanager
def llama_server(model: str, context: int, flags: list[str], output: Path) -> Iterator[str]:
    """Yields the server's URL."""
    command = prepare(model)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command += ["--host", "127.0.0.1", "--port", str(port), "--jinja", "--parallel", "1"]
    command += ["--ctx-size", str(context), *flags]
    # Variables choose its devices and libraries.
    with serving(command, os.environ, output / "llama-server.log", lambda: bool(properties(url))):
        yield url


@dataclass(frozen=True)
class Stack:
    program: Path
    folder: Path

    def run(self, command: str, *arguments: str | Path) -> bytes:
        done = subprocess.run(
            [self.program, command, "--dir", self.folder, *arguments],
            env=bare_environment(self.folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        # A session that fails is an answer too.
        if done.returncode != 0 and not (done.returncode == 1 and done.stdout):
            raise TrialError(f"steadyhand {command}: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def ask(self, command: str, *arguments: str | Path) -> list[dict[str, Any]]:
        """Returns the objects that a command prints."""
        return [json.loads(line) for line in self.run(command, "--json", *arguments).splitlines()]


@contextlib.contextmanager
def local_stack(program: Path, config: Path, screen: str, output: Path) -> Iterator[Stack]:
    with tempfile.TemporaryDirectory(prefix="steadyhand-") as temporary:
        # PostgreSQL and the desktops run as other users.
        Path(temporary).chmod(0o755)
        folder = Path(temporary) / "stack"
        command = [str(program), "up", f"--dir={folder}", f"--config={config}"]
        command.append(f"--screen={screen}")
        environment = bare_environment(Path(temporary))
        with serving(command, environment, output / "up.log", (folder / "env").exists):
            yield Stack(program, folder)
