"""Measures what an executor costs between sessions: the next desktop, memory and processor time."""

import argparse
import ctypes
import re
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from executor_client import Action, ExecutorClient, launch, running_executor, write
from page_server import page_server
from programs import BenchError, scratch_folder
from table import Row, Table

RELEASES = 5
IDLE_SECONDS = 8

MOST_RELEASE_MS = 400
MOST_IDLE_MIB = 40
MOST_IDLE_PERCENT = 0.5


def release_row(work: str, executor: ExecutorClient, session: list[Action], rounds: int) -> Row:
    times = []
    for _ in range(rounds):
        for action in session:
            executor.perform(action)
        times.append(executor.release())
        executor.acquire()
    figure = f"{median(times):.0f} ms (worst {max(times):.0f})"
    met = median(times) < MOST_RELEASE_MS
    return Row(work, figure, target=f"under {MOST_RELEASE_MS} ms", met=met)


def own_processes(pid: int) -> list[int]:
    """The executor and its desktop host's processes, without X and applications."""
    if not Path(f"/proc/{pid}/comm").read_text().startswith("steadyhand"):
        return []
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for file in lists for child in file.read_text().split()]
    return [pid, *(own for child in children for own in own_processes(child))]


def resident_mib(pid: int, kind: str) -> float:
    found = re.search(rf"^{kind}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.M)
    assert found is not None
    return int(found[1]) / 1024


def processor_seconds(pid: int) -> float:
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
        raise BenchError(f"cannot read the processor time of process {pid}")
    return time.clock_gettime(clock.value)


def idle_rows(executor: ExecutorClient) -> list[Row]:
    executor.release()
    # As a planner does.
    statuses = executor.watch_status()
    next(statuses)
    pids = own_processes(executor.pid)
    before = sum(map(processor_seconds, pids))
    time.sleep(IDLE_SECONDS)
    percent = (sum(map(processor_seconds, pids)) - before) / IDLE_SECONDS * 100
    mib = resident_mib(executor.pid, "VmRSS")
    private = sum(resident_mib(pid, "RssAnon") for pid in pids)
    return [
        Row(
            "Idle executor: resident memory, with its libraries",
            f"{mib:.1f} MiB",
            target=f"under {MOST_IDLE_MIB} MiB",
            met=mib < MOST_IDLE_MIB,
        ),
        Row("Idle executor and desktop host: anonymous memory", f"{private:.1f} MiB"),
        Row(
            "Idle executor and desktop host: share of a core",
            f"{percent:.2f}%",
            target=f"under {MOST_IDLE_PERCENT}%",
            met=percent < MOST_IDLE_PERCENT,
        ),
    ]


def executor_tables(options: argparse.Namespace) -> Iterator[Table]:
    rounds = min(options.rounds, RELEASES)
    with (
        scratch_folder() as folder,
        page_server() as server,
        running_executor(options.bin, folder) as executor,
    ):
        terminal = [launch("terminal"), write("ls -l /usr/bin\n")]
        browser = [launch("browser", server.url("orders.html"))]
        rows = [
            release_row("Release to a clean desktop, after xterm", executor, terminal, rounds),
            release_row("The same after Chromium", executor, browser, rounds),
            *idle_rows(executor),
        ]
    yield "Between sessions, 1280x800", rows
