"""Starts the programs of a benchmark, and ends them with it."""

import contextlib
import os
import select
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

TIMEOUT_SECONDS = 60


class BenchError(Exception):
    """The benchmark could not measure what it set out to."""


@contextlib.contextmanager
def running(
    command: list[str], folder: Path, display: str = ""
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a program with `folder` as its home and none of our environment but PATH."""
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("wb") as errors:
        process = subprocess.Popen(
            command,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "DISPLAY": display},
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
