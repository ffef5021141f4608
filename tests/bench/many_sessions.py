"""Measures one planner that runs many sessions at once, on simulated executors."""

import argparse
import itertools
import time
from dataclasses import dataclass
from statistics import median, quantiles

from planner_stack import DONE, PRESS_RETURN, Exchange, overhead_ms, planner_stack
from programs import BenchError
from record import reserved_addresses
from simulated_executors import ACTION_SECONDS, simulated_executors
from table import Row

SESSIONS = 200
STEPS = 10
MODEL_SECONDS = 3
STEP_SECONDS = MODEL_SECONDS + ACTION_SECONDS
POOL = "simulated"

MOST_P99_MS = 100
MIB = 1 << 20
SESSION_ALLOWANCE = 2 * MIB
IMAGE_ALLOWANCE = 1.5


@dataclass(frozen=True)
class Crowd:
    overheads_ms: list[float]
    uploads_ms: list[float]
    screenshot_bytes: int
    # Of the screenshots in every session's last request.
    image_bytes: int
    peak_bytes: int
    # For one step, by process.
    cpu_seconds: dict[str, float]


def task_of(number: int) -> str:
    return f"Page through book {number}."


def overheads_of(exchanges: list[Exchange], batches: list[tuple[float, float]]) -> list[float]:
    if len(exchanges) != STEPS + 1:
        raise BenchError(f"a session made {len(exchanges)} requests for {STEPS} steps")
    return [
        overhead_ms(
            before,
            after,
            sum(end - start for start, end in batches if before.answered < end < after.arrived),
        )
        for before, after in itertools.pairwise(exchanges)
    ]


def measure_crowd(options: argparse.Namespace) -> Crowd:
    delay = {"delay": f"{MODEL_SECONDS}s"}
    turns = [PRESS_RETURN | delay | {"repeat": STEPS}, DONE | delay]
    conversations = [{"match": task_of(number), "turns": turns} for number in range(SESSIONS)]
    with reserved_addresses(SESSIONS) as addresses:
        config = {
            "pools": [{"name": POOL, "executors": addresses}],
            "providers": [{"name": "anthropic", "max_concurrent_calls": SESSIONS}],
        }
        with (
            planner_stack(options, conversations, config) as stack,
            simulated_executors(addresses, stack.folder) as pool,
        ):
            stack.await_idle(POOL, SESSIONS)
            cpu = stack.cpu_seconds() | {"simulated executors": time.process_time()}
            names, start = [], time.monotonic()
            # Spread over one step, as sessions that have run for a while are.
            for number in range(SESSIONS):
                time.sleep(max(0, start + number * STEP_SECONDS / SESSIONS - time.monotonic()))
                names.append(stack.create(task_of(number), pool=POOL))
            for name in names:
                stack.await_success(name)
            used = stack.cpu_seconds() | {"simulated executors": time.process_time()}
            exchanges, peak_bytes = stack.exchanges(), stack.planner_peak_bytes()
    talks = [[e for e in exchanges if e.conversation == n + 1] for n in range(SESSIONS)]
    screenshot_bytes = len(pool.screenshots.take()["data"])
    batches = sum(map(len, pool.batches.values()))
    return Crowd(
        [
            milliseconds
            for talk, name in zip(talks, names, strict=True)
            for milliseconds in overheads_of(talk, pool.batches[name])
        ],
        [(e.received - e.arrived) * 1000 for talk in talks for e in talk[1:]],
        screenshot_bytes,
        screenshot_bytes * sum(talk[-1].images for talk in talks),
        peak_bytes,
        {name: (used[name] - cpu[name]) / batches for name in used if name != "executor"},
    )


def p99(values: list[float]) -> float:
    return quantiles(values, n=100)[-1]


def crowd_rows(crowd: Crowd) -> list[Row]:
    allowed = SESSIONS * SESSION_ALLOWANCE + IMAGE_ALLOWANCE * crowd.image_bytes
    slow = p99(crowd.overheads_ms)
    return [
        Row(
            f"A step's overhead, p99, with screenshots of {crowd.screenshot_bytes / 1000:.0f} kB",
            f"{slow:.0f} ms (median {median(crowd.overheads_ms):.0f})",
            target=f"under {MOST_P99_MS} ms",
            met=slow < MOST_P99_MS,
        ),
        Row(
            "The upload, p99",
            f"{p99(crowd.uploads_ms):.0f} ms (median {median(crowd.uploads_ms):.0f})",
        ),
        Row(
            "The planner's peak memory",
            f"{crowd.peak_bytes / MIB:,.0f} MiB",
            f"{crowd.image_bytes / MIB:,.0f} MiB (its images)",
            f"{crowd.peak_bytes / crowd.image_bytes:.2f}x",
            f"{allowed / MIB:,.0f} MiB or less",
            crowd.peak_bytes <= allowed,
        ),
        *(
            Row(f"CPU time a step: {name}", f"{seconds * 1000:.1f} ms")
            for name, seconds in crowd.cpu_seconds.items()
        ),
    ]
