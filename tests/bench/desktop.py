"""Measures screenshots, input and the live screen through gRPC, each beside a baseline."""

import argparse
import io
import math
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from statistics import median

from PIL import Image

from executor_client import SCREENSHOT, Action, ExecutorClient, click, press, running_executor
from live_screen import live_screen_rows
from programs import BenchError, scratch_folder
from table import Row, Table
from text_screen import BUTTON, FIELD, INERT, Size, TextScreen, text_screen
from yardsticks import baseline_milliseconds, fixed_sleep_milliseconds, lanczos, libpng_bytes, psnr

# The screen's size, and the screenshot's.
SETUPS = [((1280, 800), (1280, 800)), ((1920, 1080), (1280, 720))]
WARM_UP_ROUNDS = 3
# For the timings that take seconds each.
SLOW_ROUNDS = 5
BASELINE_TURNS = 3
# After a screenshot the executor follows the screen for 1.5 s, copying what is drawn.
UNWATCHED_SECONDS = 1.7

LEAST_SCREENSHOT_SPEEDUP = 8
LEAST_CLICK_SPEEDUP = 10
LEAST_KEY_SPEEDUP = 25
MOST_SHARE_OF_FULL = 0.5
MOST_SIZE_RATIO = 1.1
LEAST_PSNR_DB = 36


def speedup_row(work: str, ours: float, theirs: float, baseline: str, least: int) -> Row:
    digits = 1 if ours < 50 else 0
    return Row(
        work,
        f"{ours:.{digits}f} ms",
        f"{theirs:,.{digits}f} ms ({baseline})",
        f"{theirs / ours:.1f}x faster",
        f"{least}x or more",
        theirs / ours >= least,
    )


def share_row(work: str, ours: float, full: float) -> Row:
    return Row(
        work,
        f"{ours:.1f} ms",
        f"{full:.1f} ms (all text changed)",
        f"{ours / full:.2f}x",
        f"under {MOST_SHARE_OF_FULL}x",
        ours / full < MOST_SHARE_OF_FULL,
    )


def screenshot_rows(
    executor: ExecutorClient, screen: TextScreen, size: Size, rounds: int
) -> list[Row]:
    pictures = set()

    def shoot(what: str) -> float:
        screen.change(what)
        shot = executor.perform(SCREENSHOT)
        if hash(shot.png) in pictures:
            raise BenchError("a screenshot did not show the changed screen")
        pictures.add(hash(shot.png))
        return shot.milliseconds

    def one_round() -> tuple[float, float, float, float]:
        # Each side's timed shot is its first of new text.
        screen.change()
        theirs, full, small = baseline_milliseconds(screen, size), shoot("text"), shoot("mark")
        return theirs, full, small, executor.perform(SCREENSHOT).milliseconds

    def shoot_unwatched() -> float:
        time.sleep(UNWATCHED_SECONDS)
        return shoot("text")

    timings = [one_round() for _ in range(WARM_UP_ROUNDS + rounds)][WARM_UP_ROUNDS:]
    theirs, full, small, same = map(median, zip(*timings, strict=True))
    cold = median(shoot_unwatched() for _ in range(min(rounds, SLOW_ROUNDS)))
    against = (theirs, "mss + Pillow", LEAST_SCREENSHOT_SPEEDUP)
    return [
        speedup_row("Screenshot, all text changed", full, *against),
        speedup_row("The same, with no pixel copied beforehand", cold, *against),
        share_row("Screenshot after a small change", small, full),
        share_row("Screenshot, nothing changed", same, full),
    ]


def picture_rows(executor: ExecutorClient, screen: TextScreen, size: Size) -> list[Row]:
    png = executor.perform(SCREENSHOT).png
    picture, native = Image.open(io.BytesIO(png)), screen.grab()
    theirs = libpng_bytes(picture)
    size_row = Row(
        "PNG size",
        f"{len(png) / 1000:.0f} kB",
        f"{theirs / 1000:.0f} kB (libpng's default)",
        f"{len(png) / theirs:.2f}x",
        f"{MOST_SIZE_RATIO}x or less",
        len(png) / theirs <= MOST_SIZE_RATIO,
    )
    decibels = psnr(picture, lanczos(native, size))
    figure = "identical" if math.isinf(decibels) else f"{decibels:.1f} dB"
    if native.size == size:
        target, met = "identical", math.isinf(decibels)
        return [size_row, Row("Pixels against the screen's", figure, target=target, met=met)]
    target, met = f"{LEAST_PSNR_DB} dB or more", decibels >= LEAST_PSNR_DB
    return [size_row, Row("PSNR against Lanczos", figure, target=target, met=met)]


def input_rows(
    executor: ExecutorClient, screen: TextScreen, folder: Path, rounds: int
) -> list[Row]:
    turns = min(rounds, BASELINE_TURNS)

    def ours(first: Action, action: Action, count: int = rounds) -> float:
        executor.perform(first)
        return median(executor.perform(action).milliseconds for _ in range(count))

    def theirs(*xdotool: str) -> tuple[float, str]:
        times = (fixed_sleep_milliseconds(screen, folder, *xdotool) for _ in range(turns))
        return median(times), "xdotool, 2 s, scrot"

    rows = [
        speedup_row(
            "Click, with settled screenshot",
            ours(click(BUTTON), click(BUTTON)),
            *theirs("mousemove", *map(str, BUTTON), "click", "1"),
            LEAST_CLICK_SPEEDUP,
        ),
        # This one takes as long as the `first_change` setting says to wait for a late reaction.
        Row("Click that changes nothing", f"{ours(click(INERT), click(INERT), turns):.0f} ms"),
        speedup_row(
            "Key, with settled screenshot",
            ours(click(FIELD), press("m")),
            *theirs("key", "m"),
            LEAST_KEY_SPEEDUP,
        ),
    ]
    sent, received = {"saves": rounds + turns + 1, "typed": "m" * (rounds + turns)}, screen.change()
    if received != sent:
        raise BenchError(f"the page has {received} in place of {sent}")
    return rows


def measure(programs: Path, native: Size, size: Size, rounds: int) -> list[Row]:
    with (
        scratch_folder() as folder,
        text_screen(native, folder) as screen,
        running_executor(programs, folder, size, screen.display) as executor,
    ):
        return [
            *screenshot_rows(executor, screen, size, rounds),
            *picture_rows(executor, screen, size),
            *input_rows(executor, screen, folder, rounds),
        ]


def screen_tables(options: argparse.Namespace) -> Iterator[Table]:
    print(
        f"\nMedians of {options.rounds}. "
        f"mss {version('mss')}, Pillow {version('pillow')} at compress_level=1."
    )
    for native, size in SETUPS:
        scaled = "" if native == size else f" scaled to {size[0]}x{size[1]}"
        yield f"{native[0]}x{native[1]}{scaled}", measure(options.bin, native, size, options.rounds)


def live_screen_tables(options: argparse.Namespace) -> Iterator[Table]:
    yield "Live screen, 1280x800", live_screen_rows(options.bin, options.rounds)
