"""Measures screenshots, input and the live screen through gRPC, each beside a baseline."""

import argparse
import io
import math
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

from PIL import Image

from executor_client import ExecutorClient, attached_executor
from live_screen import live_screen_rows
from programs import BenchError
from table import Row, Table
from text_screen import BUTTON, FIELD, INERT, Size, TextScreen, text_screen
from yardsticks import baseline_milliseconds, lanczos, libpng_bytes, psnr

# The screen's size, and the screenshot's.
SETUPS = [((1280, 800), (1280, 800)), ((1920, 1080), (1280, 720))]
WARM_UP_ROUNDS = 3
SCREENSHOT: dict[str, Any] = {"screenshot": {}}

LEAST_SPEEDUP = 6
MOST_SIZE_RATIO = 1.1
LEAST_PSNR_DB = 36
MOST_CLICK_MS = 250
MOST_KEY_MS = 100


def screenshot_rows(
    executor: ExecutorClient, screen: TextScreen, size: Size, rounds: int
) -> list[Row]:
    changed, unchanged, baseline, pictures = [], [], [], set()
    for _ in range(WARM_UP_ROUNDS + rounds):
        # Each side's timed shot is its first look at new text.
        screen.change()
        baseline.append(baseline_milliseconds(screen, size))
        screen.change()
        shot = executor.perform(SCREENSHOT)
        changed.append(shot.milliseconds)
        unchanged.append(executor.perform(SCREENSHOT).milliseconds)
        pictures.add(shot.png)
    if len(pictures) != len(changed):
        raise BenchError("a screenshot did not show the changed screen")
    ours, again, theirs = (median(ms[WARM_UP_ROUNDS:]) for ms in (changed, unchanged, baseline))
    return [
        Row(
            "Screenshot, all text changed",
            f"{ours:.1f} ms",
            f"{theirs:.1f} ms (mss + Pillow)",
            f"{theirs / ours:.1f}x faster",
            f"{LEAST_SPEEDUP}x or more",
            theirs / ours >= LEAST_SPEEDUP,
        ),
        Row("Screenshot, nothing changed", f"{again:.1f} ms"),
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


def click(place: tuple[int, int]) -> dict[str, Any]:
    return {"click": {"target": {"point": {"x": place[0], "y": place[1]}}}}


def input_rows(executor: ExecutorClient, screen: TextScreen, rounds: int) -> list[Row]:
    def timed(work: str, first: dict[str, Any], action: dict[str, Any], limit: int = 0) -> Row:
        executor.perform(first)
        ms = median(executor.perform(action).milliseconds for _ in range(rounds))
        if not limit:
            return Row(work, f"{ms:.0f} ms")
        return Row(work, f"{ms:.0f} ms", target=f"under {limit} ms", met=ms < limit)

    key = {"press_keys": {"keys": ["m"]}}
    rows = [
        timed("Click, with settled screenshot", click(BUTTON), click(BUTTON), MOST_CLICK_MS),
        # This one takes as long as the `first_change` setting says to wait for a late reaction.
        timed("Click that changes nothing", click(INERT), click(INERT)),
        timed("Key, with settled screenshot", click(FIELD), key, MOST_KEY_MS),
    ]
    received = screen.change()
    if received != {"saves": rounds + 1, "typed": "m" * rounds}:
        raise BenchError(f"after {rounds + 1} clicks and {rounds} keys, the page has {received}")
    return rows


def measure(program: Path, native: Size, size: Size, rounds: int) -> list[Row]:
    with (
        tempfile.TemporaryDirectory(prefix="steadyhand-bench-", ignore_cleanup_errors=True) as name,
        text_screen(native, Path(name)) as screen,
        attached_executor(program, screen.display, size, Path(name)) as executor,
    ):
        return [
            *screenshot_rows(executor, screen, size, rounds),
            *picture_rows(executor, screen, size),
            *input_rows(executor, screen, rounds),
        ]


def desktop_tables(options: argparse.Namespace) -> Iterator[Table]:
    print(
        f"\nMedians of {options.rounds}. "
        f"mss {version('mss')}, Pillow {version('pillow')} at compress_level=1."
    )
    for native, size in SETUPS:
        rows = measure(options.bin / "steadyhand-executor", native, size, options.rounds)
        scaled = "" if native == size else f" scaled to {size[0]}x{size[1]}"
        yield f"{native[0]}x{native[1]}{scaled}", rows
    yield "Live screen, 1280x800", live_screen_rows(options.bin, options.rounds)
