"""Starts the programs of a benchmark, and ends them with it."""

import contextlib
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

TIMEOUT_SECONDS = 60


class BenchError(Exception):
    """The benchmark could not measure what it set out to."""


@contextlib.contextmanager
def running(
    command: list[str], folder: Path, display: str = "", **variables: str
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program with `folder` as its home and none of our environment but PATH."""
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("wb") as errors:
        process = subprocess.Popen(
            command,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "DISPLAY": display} | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
    try:
        yield process
    except BenchError as error:
        error.add_note(f"{log.name}: {log.read_text(errors='replace')[-1000:]}")
        raise
    finally:
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(5)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def first_line(process: subprocess.Popen[bytes]) -> str:
    assert process.stdout is not None
    ready, _, _ = select.select([process.stdout], [], [], TIMEOUT_SECONDS)
    line = process.stdout.readline().decode().strip() if ready else ""
    if not line:
        raise BenchError(f"{process.args!r} did not become ready")
    return line


def output_of(command: list[str], seconds: float = 600, **variables: str) -> str:
    """Runs a program to its end, with none of our environment but PATH."""
    name = Path(command[0]).name
    environment = {"PATH": os.environ["PATH"]} | variables
    try:
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        raise BenchError(f"{name} did not end within {seconds} s") from None
    if done.returncode != 0:
        raise BenchError(f"{name} failed: {(done.stdout + done.stderr)[-1000:]}")
    return done.stdout


@contextlib.contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="steadyhand-bench-", dir=parent) as name:
        folder = Path(name).resolve()
        # PostgreSQL and the desktop can run as other users.
        folder.chmod(0o755)
        yield folder


@contextlib.contextmanager
def local_stack(
    programs: Path, folder: Path, flags: list[str], **variables: str
) -> Iterator[dict[str, str]]:
    """Runs `steadyhand up` in `folder`/stack, and gives the variables for its clients."""
    command = [str(programs / "steadyhand"), "up", "--dir", str(folder / "stack"), *flags]
    with running(command, folder, **variables) as up:
        first_line(up)
        yield dict(line.split("=", 1) for line in (folder / "stack/env").read_text().splitlines())
