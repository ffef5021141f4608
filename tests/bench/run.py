"""Runs the benchmarks, or the parts of them that are named.

Prints Markdown tables. Exits with 1 if a target is missed, and 2 if it could not measure.
"""

import argparse
import os
import platform
import re
import signal
import sys
from pathlib import Path

from appends import append_tables
from desktop import live_screen_tables, screen_tables
from executor_costs import executor_tables
from exports import export_tables
from final_frames import final_frame_tables
from planner import planner_tables
from programs import BenchError
from queries import FULL_SIZE, query_tables
from storage import storage_tables
from table import print_table
from typing_pace import typing_tables

BUILD = Path(__file__).resolve().parents[2] / "build"
PARTS = {
    "screen": screen_tables,
    "final-frames": final_frame_tables,
    "typing": typing_tables,
    "executor": executor_tables,
    "live-screen": live_screen_tables,
    "planner": planner_tables,
    "appends": append_tables,
    "exports": export_tables,
    "storage": storage_tables,
    "queries": query_tables,
}
GROUPS = {
    "desktop": ["screen", "final-frames", "typing", "executor", "live-screen"],
    "history": ["appends", "exports", "storage", "queries"],
}


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"load {os.getloadavg()[0]:.1f} at the start, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}"
    )


def parse_options() -> argparse.Namespace:
    known = ", ".join([*PARTS, *GROUPS])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"one of {known}")
    parser.add_argument("--bin", type=Path, default=BUILD / "bin", help="the built programs")
    parser.add_argument("--data", type=Path, default=BUILD, help="a folder on the disk to measure")
    parser.add_argument("--rounds", type=int, default=31, help="timings for each median")
    parser.add_argument("--quiet-ms", type=int, help="final-frames: replaces the default `quiet`")
    parser.add_argument("--sessions", type=int, default=FULL_SIZE, help="the history's size")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.sessions < 10_000:
        parser.error("--sessions must be at least 10000")
    options.parts = [part for name in options.parts or PARTS for part in GROUPS.get(name, [name])]
    for part in options.parts:
        if part not in PARTS:
            parser.error(f"{part} is none of {known}")
    return options


def main() -> int:
    options = parse_options()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print(f"{describe_machine()}.")
    met = [print_table(*table) for part in options.parts for table in PARTS[part](options)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BenchError, OSError) as error:
        print(f"bench: {error}", *getattr(error, "__notes__", []), sep="\n", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
