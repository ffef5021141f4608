"""Compares the memory that the export of a long session takes with that of a short one."""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from programs import BenchError, output_of
from record import Database, postgres, recorder
from table import Row, Table

SHORT, LONG = 100, 1000
SCREENSHOT_BYTES = 180_000
MOST_RATIO = 1.15


@dataclass(frozen=True)
class Export:
    recorder_kib: int
    command_kib: int
    archive_bytes: int


def export(database: Database, steps: int) -> Export:
    name = f"sessions/of-{steps}-steps"
    with recorder(database) as service:
        database.load("record", service.journal, name, steps, "--blobs=screenshots")
    archive, peak = database.folder / f"{steps}.tar", database.folder / "peak"
    command = [str(database.programs / "steadyhand"), "export", name, "--output", str(archive)]
    # A new recorder, whose peak is that of the export alone.
    with recorder(database) as service:
        timed = ["time", "--format=%M", f"--output={peak}", *command]
        output_of(timed, HOME=str(database.folder), STEADYHAND_RECORDER=service.address)
        status = Path(f"/proc/{service.pid}/status").read_text()
    if archive.stat().st_size < steps * SCREENSHOT_BYTES:
        raise BenchError(f"the archive of {name} lacks screenshots")
    recorder_kib = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    return Export(recorder_kib, int(peak.read_text()), archive.stat().st_size)


def memory_row(work: str, long_kib: int, short_kib: int) -> Row:
    return Row(
        work,
        f"{long_kib / 1024:.1f} MiB",
        f"{short_kib / 1024:.1f} MiB ({SHORT} steps)",
        f"{long_kib / short_kib:.2f}x",
        f"{MOST_RATIO}x or less",
        long_kib / short_kib <= MOST_RATIO,
    )


def export_tables(options: argparse.Namespace) -> Iterator[Table]:
    with postgres(options) as database:
        short, long = export(database, SHORT), export(database, LONG)
    rows = [
        memory_row("Peak memory of the recorder", long.recorder_kib, short.recorder_kib),
        memory_row("Peak memory of `steadyhand export`", long.command_kib, short.command_kib),
        Row(
            "The archive",
            f"{long.archive_bytes / 1e6:.0f} MB",
            f"{short.archive_bytes / 1e6:.0f} MB ({SHORT} steps)",
            f"{long.archive_bytes / short.archive_bytes:.1f}x",
        ),
    ]
    yield f"Exporting {LONG:,} steps", rows
