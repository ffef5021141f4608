"""Counts how often the screenshot after an action was the screen's final state."""

import argparse
import io
import itertools
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from statistics import median

from PIL import Image, ImageChops

from executor_client import (
    SCREENSHOT,
    Action,
    ExecutorClient,
    Shot,
    click,
    launch,
    press,
    running_executor,
    write,
)
from page_server import PageServer, page_server
from programs import BenchError, scratch_folder
from table import Row, Table
from tours import TOURS, Tour

# The screen this long after a screenshot counts as the final one.
LATER_SECONDS = 1.5
CARET_WIDTH = 3
CARET_HEIGHT = 40
LEAST_FINAL_PERCENT = 97


@dataclass(frozen=True)
class Trial:
    tour: str
    step: str
    milliseconds: float
    final: bool


def differ(a: Shot, b: Shot) -> bool:
    """Whether any pixel does, apart from one blinking caret."""
    box = ImageChops.difference(*(Image.open(io.BytesIO(shot.png)) for shot in (a, b))).getbbox()
    return box is not None and (box[2] - box[0] > CARET_WIDTH or box[3] - box[1] > CARET_HEIGHT)


class Tourist:
    """Takes tours on one desktop."""

    def __init__(self, executor: ExecutorClient, server: PageServer) -> None:
        self._executor = executor
        self._server = server
        self._places: dict[str, tuple[int, int]] = {}

    def take(self, tour: Tour) -> Iterator[Trial]:
        """Leaves out the steps that change nothing, for which any frame is the final one."""
        command = [word.format(pages=self._server.url("")) for word in tour.command]
        shot = self._executor.perform(launch(*command))
        before = self._later()
        if differ(shot, before):
            before = self._later()
        for step in tour.steps.split():
            shot = self._executor.perform(self._action(step, before))
            later = self._later()
            final = not differ(shot, later)
            if differ(before, later) or not final:
                yield Trial(tour.name, step, shot.milliseconds, final)
            before = later
        self._executor.release()
        self._executor.acquire()

    def _later(self) -> Shot:
        time.sleep(LATER_SECONDS)
        return self._executor.perform(SCREENSHOT)

    def _action(self, step: str, screen: Shot) -> Action:
        if step.startswith("#"):
            while not self._server.reports.empty() or step[1:] not in self._places:
                self._places = self._server.next_report()
            return click(self._places[step[1:]])
        if step.startswith("'"):
            return write(step.strip("'"))
        if "," not in step:
            return press(step)
        x, y = map(int, step.split(","))
        window = screen.result.front.window.bounds
        return click((window.x + x, window.y + y))


def take_tours(options: argparse.Namespace, tours: list[Tour]) -> list[Trial]:
    with (
        scratch_folder() as folder,
        page_server() as server,
        running_executor(options.bin, folder) as executor,
    ):
        if options.quiet_ms is not None:
            executor.settle = {"quiet": timedelta(milliseconds=options.quiet_ms)}
        return [trial for tour in tours for trial in Tourist(executor, server).take(tour)]


def final_frame_tables(options: argparse.Namespace) -> Iterator[Table]:
    # Most of the time is waiting, so the desktops run side by side.
    with ThreadPoolExecutor(len(TOURS)) as pool:
        trials = list(itertools.chain(*pool.map(partial(take_tours, options), TOURS)))
    rows = []
    for tour in itertools.chain(*TOURS):
        own = [trial for trial in trials if trial.tour == tour.name]
        if len(own) * 2 < len(tour.steps.split()):
            raise BenchError(f"most steps in {tour.name} changed nothing")
        early = [f"`{trial.step}`" for trial in own if not trial.final]
        figure = f"{len(own) - len(early)} of {len(own)}"
        figure += f", in {median(trial.milliseconds for trial in own):.0f} ms"
        rows.append(Row(tour.name, figure + (f"; not after {', '.join(early)}" if early else "")))
    final = sum(trial.final for trial in trials)
    percent = 100 * final / len(trials)
    target, met = f"{LEAST_FINAL_PERCENT}% or more", percent >= LEAST_FINAL_PERCENT
    total = Row("All", f"{final} of {len(trials)}: {percent:.1f}%", target=target, met=met)
    yield "The frame was the final one", [*rows, total]
