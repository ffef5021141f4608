"""Times the start and the steps of one session at a time, on a real desktop."""

import argparse
import itertools
import time
from dataclasses import dataclass
from statistics import mean, median
from typing import Any

from appends import PLAIN_TABLES, pgbench_rate
from planner_stack import (
    DONE,
    PRESS_RETURN,
    Stack,
    Step,
    actions_seconds,
    planner_stack,
    seconds_of,
    steps_of,
)
from programs import BenchError
from record import postgres, recorder
from table import Row

MOST_STEP_MS = 15
MOST_LATE_RATIO = 2
MOST_START_MS = 50
EARLY, LATE = 5, 200
# One step's time is noisy, so it is the median of the steps up to this far from it.
NEIGHBOURS = 4
STEPS = LATE + NEIGHBOURS
POOL = "default"
PHASES = [
    "Of that: reading the reply, and confirming the lease",
    "Committing the intent, and calling the executor",
    "Committing the screenshot, and building the request",
]

# Each Return fills the screen with new text, which is smoothed as a browser's is.
REDRAW = 'while printf %s "$(head -c 9000 /dev/urandom | base64 -w 0)"; read -r _; do :; done'
TERMINAL = ["xterm", "-fullscreen", "-fa", "Monospace", "-fs", "10", "-e", "bash", "-c", REDRAW]
LEAST_SCREENSHOT_BYTES = 200_000

# The sizes of the events and of the blobs in one commit.
Commit = dict[str, list[int]]


@dataclass(frozen=True)
class LongSession:
    steps: list[Step]
    compactions: int
    # The median milliseconds of each of PHASES.
    phases: list[float]
    screenshot_bytes: float
    commits: list[Commit]
    # Each of these is for one step.
    cpu_seconds: dict[str, float]
    upload_bytes: float
    stored_bytes: float
    # The mean of all requests.
    images: float


def commits_of(events: list[Any], step: int) -> list[Commit]:
    """The one before the step's input, and the one after it."""
    own = [event for event in events if event.step == step]
    split = [event.WhichOneof("kind") for event in own].index("batch_finished")
    reply, results = own[0].model_replied, own[split].batch_finished.results
    blobs = [[reply.raw, reply.content, reply.call.request], [results[-1].frame.image]]
    return [
        {"events": [e.ByteSize() for e in part], "blobs": [ref.size_bytes for ref in refs]}
        for part, refs in zip((own[:split], own[split:]), blobs, strict=True)
    ]


def phases_of(steps: list[Step], events: list[Any]) -> list[float]:
    samples = []
    for before, step in itertools.pairwise(steps):
        start, end = before.request.answered, step.request.arrived
        own = [event for event in events if start < seconds_of(event) < end]
        batch = [e for e in own if e.HasField("batch_started") or e.HasField("batch_finished")]
        # A compaction brings a second batch.
        if len(batch) != 2:
            continue
        intent, results = map(seconds_of, batch)
        samples.append(
            (intent - start, results - intent - actions_seconds(batch[1]), end - results)
        )
    return [median(phase) * 1000 for phase in zip(*samples, strict=True)]


def long_session(stack: Stack) -> LongSession:
    stack.await_idle(POOL, 1)
    start, cpu, stored = time.time(), stack.cpu_seconds(), stack.database_bytes("base")
    name = stack.create("Page on.", applications=[{"command": TERMINAL}])
    stack.await_success(name)
    cpu = {process: (now - cpu[process]) / STEPS for process, now in stack.cpu_seconds().items()}
    events = list(stack.events(name))
    batches = [event for event in events if event.HasField("batch_finished")]
    images = [batch.batch_finished.results[-1].frame.image for batch in batches]
    screenshot_bytes = median(image.size_bytes for image in images)
    if len({image.sha256 for image in images}) < STEPS or screenshot_bytes < LEAST_SCREENSHOT_BYTES:
        raise BenchError(f"not every step showed a screen of new text ({screenshot_bytes} bytes)")
    exchanges = [
        e for e in stack.exchanges() if e.arrived > start and (e.conversation or e.summary)
    ]
    steps = steps_of(exchanges, batches)
    compactions = sum(exchange.summary for exchange in exchanges)
    if len(steps) != STEPS or compactions == 0:
        raise BenchError(f"the session had {len(steps)} steps and {compactions} compactions")
    return LongSession(
        steps,
        compactions,
        phases_of(steps, events),
        screenshot_bytes,
        commits_of(events, EARLY),
        cpu,
        sum(exchange.size for exchange in exchanges) / STEPS,
        (stack.database_bytes("base") - stored) / STEPS,
        mean(exchange.images for exchange in exchanges),
    )


def start_milliseconds(stack: Stack) -> float:
    stack.await_idle(POOL, 1)
    start = time.time()
    stack.await_success(stack.create("Look."))
    return (next(e.arrived for e in stack.exchanges() if e.arrived > start) - start) * 1000


def bare_commits_milliseconds(options: argparse.Namespace, commits: list[Commit]) -> float:
    with postgres(options) as database:
        # Only for its schema.
        with recorder(database):
            database.sql(PLAIN_TABLES)
        return 1000 * len(commits) / pgbench_rate(database, 1, commits)


def step_rows(session: LongSession, bare_ms: float) -> list[Row]:
    times = [step.overhead_ms for step in session.steps]
    usual = median(times)
    early, late = (median(times[n - 1 - NEIGHBOURS : n + NEIGHBOURS]) for n in (EARLY, LATE))
    largest = sorted(session.steps, key=lambda step: step.request.size)[-STEPS // 10 :]
    heavy = median(step.overhead_ms for step in largest)
    requests = [step.request for step in session.steps]
    upload_ms = median(step.upload_ms() for step in session.steps)
    first = f"{early:.1f} ms (step {EARLY})"
    return [
        Row(
            f"A step's overhead, with screenshots of {session.screenshot_bytes / 1000:.0f} kB",
            f"{usual:.1f} ms (worst {max(times):.0f})",
            f"{bare_ms:.1f} ms (two bare commits)",
            f"{usual / bare_ms:.1f}x",
            f"under {MOST_STEP_MS} ms",
            usual < MOST_STEP_MS,
        ),
        *(Row(name, f"{ms:.1f} ms") for name, ms in zip(PHASES, session.phases, strict=True)),
        Row(
            f"At step {LATE}, after {session.compactions} compactions",
            f"{late:.1f} ms",
            first,
            f"{late / early:.2f}x",
            f"{MOST_LATE_RATIO}x or less",
            late / early <= MOST_LATE_RATIO,
        ),
        Row(
            "In the tenth of the steps with the largest requests",
            f"{heavy:.1f} ms",
            first,
            f"{heavy / early:.2f}x",
        ),
        Row(
            f"The upload, of {median(r.size for r in requests) / 1e6:.1f} MB over loopback",
            f"{upload_ms:.1f} ms",
        ),
    ]


def measure_alone(options: argparse.Namespace) -> tuple[LongSession, list[Row]]:
    conversations: list[dict[str, Any]] = [
        {"match": "Page on.", "turns": [PRESS_RETURN | {"repeat": STEPS}, DONE]},
        {"match": "Look.", "turns": [DONE]},
    ]
    with planner_stack(options, conversations, {}) as stack:
        starts = [start_milliseconds(stack) for _ in range(options.rounds)]
        session = long_session(stack)
    start_row = Row(
        "`CreateSession` to the first model request",
        f"{median(starts):.0f} ms (worst {max(starts):.0f})",
        target=f"under {MOST_START_MS} ms",
        met=median(starts) < MOST_START_MS,
    )
    bare_ms = bare_commits_milliseconds(options, session.commits)
    return session, [*step_rows(session, bare_ms), start_row]
