"""Measures one planner that runs many sessions at once, on simulated executors."""

import argparse
import contextlib
import random
import string
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from PIL import Image, ImageDraw, ImageFont

from planner_stack import DONE, PRESS_RETURN, Stack, Step, cpu_seconds, planner_stack, steps_of
from programs import BenchError, first_line, running
from record import reserved_addresses
from table import Row

SESSIONS = 200
STEPS = 10
MODEL_SECONDS = 3
# About what a key with its settled screenshot takes.
ACTION_SECONDS = 0.08
STEP_SECONDS = MODEL_SECONDS + ACTION_SECONDS
POOL = "simulated"

MOST_P99_MS = 100
MIB = 1 << 20
SESSION_ALLOWANCE = 2 * MIB
IMAGE_ALLOWANCE = 1.5


@dataclass(frozen=True)
class Crowd:
    steps: list[Step]
    screenshot_bytes: int
    # Of the screenshots in every session's last request.
    image_bytes: int
    peak_bytes: int
    # For one step, by process.
    cpu_seconds: dict[str, float]


def task_of(number: int) -> str:
    return f"Page through book {number}."


def draw_text(png: Path) -> None:
    picture, letters = Image.new("RGB", (1280, 800), "white"), random.Random(0)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(13)
    for y in range(0, picture.height, 13):
        line = "".join(letters.choices(string.ascii_lowercase + " " * 5, k=240))
        pen.text((0, y), line, "black", font)
    picture.save(png, compress_level=1)


def run_sessions(stack: Stack, executors: int, screenshot_bytes: int) -> Crowd:
    def cpu_now() -> dict[str, float]:
        return stack.cpu_seconds() | {"simulated executors": cpu_seconds(executors)}

    stack.await_idle(POOL, SESSIONS)
    names, cpu, start = [], cpu_now(), time.monotonic()
    # Spread over one step, as sessions that have run for a while are.
    for number in range(SESSIONS):
        time.sleep(max(0, start + number * STEP_SECONDS / SESSIONS - time.monotonic()))
        names.append(stack.create(task_of(number), pool=POOL))
    for name in names:
        stack.await_success(name)
    used, peak_bytes, exchanges = cpu_now(), stack.planner_peak_bytes(), stack.exchanges()
    steps: list[Step] = []
    images = batches = 0
    for number, name in enumerate(names, 1):
        own = [exchange for exchange in exchanges if exchange.conversation == number]
        if len(own) != STEPS + 1:
            raise BenchError(f"{name} made {len(own)} requests for {STEPS} steps")
        finished = list(stack.events(name, "batch_finished"))
        steps += steps_of(own, finished)
        images += own[-1].images
        batches += len(finished)
    # The looks at a session's start and end cost what a step does.
    costs = {name: (used[name] - cpu[name]) / batches for name in used if name != "executor"}
    return Crowd(steps, screenshot_bytes, images * screenshot_bytes, peak_bytes, costs)


def measure_crowd(options: argparse.Namespace) -> Crowd:
    delay = {"delay": f"{MODEL_SECONDS}s"}
    turns = [PRESS_RETURN | delay | {"repeat": STEPS}, DONE | delay]
    conversations = [{"match": task_of(number), "turns": turns} for number in range(SESSIONS)]
    with contextlib.ExitStack() as scope:
        addresses = scope.enter_context(reserved_addresses(SESSIONS))
        config = {
            "pools": [{"name": POOL, "executors": addresses}],
            "providers": [{"name": "anthropic", "max_concurrent_calls": SESSIONS}],
        }
        stack = scope.enter_context(planner_stack(options, conversations, config))
        png = stack.folder / "screen.png"
        draw_text(png)
        files = [options.bin / "simulated-executors", stack.folder / "trust/executor", png]
        command = [*map(str, files), f"{ACTION_SECONDS}s", *addresses]
        executors = scope.enter_context(running(command, stack.folder))
        first_line(executors)
        return run_sessions(stack, executors.pid, png.stat().st_size)


def p99(values: list[float]) -> float:
    return quantiles(values, n=100)[-1]


def crowd_rows(crowd: Crowd) -> list[Row]:
    allowed = SESSIONS * SESSION_ALLOWANCE + IMAGE_ALLOWANCE * crowd.image_bytes
    overheads = [step.overhead_ms for step in crowd.steps]
    uploads = [step.upload_ms() for step in crowd.steps]
    slow = p99(overheads)
    return [
        Row(
            f"A step's overhead, p99, with screenshots of {crowd.screenshot_bytes / 1000:.0f} kB",
            f"{slow:.0f} ms (median {median(overheads):.0f})",
            target=f"under {MOST_P99_MS} ms",
            met=slow < MOST_P99_MS,
        ),
        Row(
            "The upload, p99",
            f"{p99(uploads):.0f} ms (median {median(uploads):.0f})",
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
