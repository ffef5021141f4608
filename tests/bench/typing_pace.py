"""Types into applications, and reads the text back from them."""

import argparse
import difflib
import os
import random
import select
import string
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from executor_client import ExecutorClient, launch, running_executor, write
from page_server import page_server
from programs import TIMEOUT_SECONDS, BenchError, output_of, scratch_folder
from table import Row, Table
from text_screen import bare_display, browser_command

ASCII_ROUNDS = 7
UNICODE_ROUNDS = 3
# Within this of keys sent without any delay, it is the application that sets the pace.
MOST_PACE_RATIO = 1.25

END = "."
ASCII = (string.ascii_letters + string.digits + string.punctuation + " ").replace(END, "")
# Accented Latin, Greek, Cyrillic, CJK and emoji.
BLOCKS = [(0xC0, 0x17F), (0x3B1, 0x3C9), (0x410, 0x44F), (0x4E00, 0x4EFF), (0x1F600, 0x1F64F)]
UNICODE = [chr(code) for first, last in BLOCKS for code in range(first, last + 1)]

# Waits until the application has a text up to its end, and returns it.
Receive = Callable[[], str]


def count_wrong(sent: str, received: str) -> int:
    matcher = difflib.SequenceMatcher(None, sent, received, autojunk=False)
    return max(len(sent), len(received)) - sum(run.size for run in matcher.get_matching_blocks())


def time_typing(send: Callable[[str], object], text: str, receive: Receive) -> tuple[float, int]:
    """The milliseconds until the application has the last character, and how many are wrong."""
    with ThreadPoolExecutor(1) as pool:
        start = time.perf_counter()
        sending = pool.submit(send, text)
        received = receive()
        milliseconds = (time.perf_counter() - start) * 1000
        sending.result()
    return milliseconds, count_wrong(text, received)


def application_rows(
    name: str, executor: ExecutorClient, display: str, receive: Receive, rounds: int
) -> list[Row]:
    def by_executor(text: str) -> None:
        executor.perform(write(text))

    def at_once(text: str) -> None:
        output_of(["xdotool", "type", "--delay", "0", "--", text], DISPLAY=display)

    draw = random.Random(1)
    plain, unpaced, foreign = [], [], []
    for _ in range(min(rounds, ASCII_ROUNDS)):
        text = "".join(draw.choices(ASCII, k=199)) + END
        plain.append(time_typing(by_executor, text, receive))
        unpaced.append(time_typing(at_once, text, receive))
    for _ in range(min(rounds, UNICODE_ROUNDS)):
        foreign.append(time_typing(by_executor, "".join(draw.sample(UNICODE, 300)) + END, receive))
    ours, theirs, slow = (median(ms for ms, _ in runs) for runs in (plain, unpaced, foreign))
    wrong, wrong_foreign = (sum(count for _, count in runs) for runs in (plain, foreign))
    return [
        Row(
            f"{name}: 200 ASCII characters",
            f"{ours:.0f} ms, {wrong} wrong",
            f"{theirs:.0f} ms (xdotool, no delay)",
            f"{ours / theirs:.2f}x",
            f"{MOST_PACE_RATIO}x or less, none wrong",
            ours / theirs <= MOST_PACE_RATIO and wrong == 0,
        ),
        Row(
            f"{name}: 300 distinct Unicode ones",
            f"{slow:.0f} ms, {wrong_foreign} wrong",
            target="none wrong",
            met=wrong_foreign == 0,
        ),
    ]


def read_text(pipe: int) -> str:
    text = b""
    while not text.endswith(END.encode()):
        if not select.select([pipe], [], [], TIMEOUT_SECONDS)[0]:
            raise BenchError(f"the terminal has only received {text!r}")
        text += os.read(pipe, 4096)
    return text.decode(errors="replace")


def typing_tables(options: argparse.Namespace) -> Iterator[Table]:
    size = (1280, 800)
    with (
        scratch_folder() as folder,
        page_server() as server,
        bare_display(size, folder) as display,
        running_executor(options.bin, folder, size, display) as executor,
    ):
        os.mkfifo(folder / "typed")
        with open(folder / "typed", "r+b", buffering=0) as pipe:
            copy = 'stty -icanon; exec cat >"$0"'
            executor.perform(launch("xterm", "-u8", "-e", "sh", "-c", copy, pipe.name))
            receive = partial(read_text, pipe.fileno())
            rows = application_rows("xterm", executor, display, receive, options.rounds)
        executor.perform(launch(*browser_command(server.url("typing.html"), size, folder)))
        server.next_report()
        rows += application_rows("Chromium", executor, display, server.next_report, options.rounds)
    yield "Typing", rows
