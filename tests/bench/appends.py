"""Compares the rate of appends with that of pgbench, inserting rows of the same sizes."""

import argparse
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from programs import BenchError, output_of
from record import Database, postgres, recorder
from table import Row, Table

SECONDS = 3
LEAST_SHARE = 0.7

# With their primary keys, but without their foreign keys.
PLAIN_TABLES = """
CREATE TABLE plain_events (LIKE events INCLUDING ALL);
CREATE TABLE plain_blobs (LIKE blobs INCLUDING ALL)"""


@dataclass(frozen=True)
class Load:
    work: str
    blobs: str = "none"
    sessions: int = 100
    planners: int = 1
    turns: int = 1
    has_target: bool = False


LOADS = [
    Load("100 sessions, events", turns=5, has_target=True),
    Load("The same from 4 planners", planners=4),
    Load("With each model call's request and reply", blobs="model-calls"),
    Load("With those and a screenshot of 180 kB a step", blobs="screenshots"),
    Load("1 session, events", sessions=1),
]


def noise(size: int) -> str:
    return f"'\\x{os.urandom(size).hex()}'"


def pgbench_script(append: dict[str, list[int]]) -> str:
    """One statement, and so one transaction, with a row for each event and blob."""
    events = ", ".join(
        f"(:client_id, :n::bigint + {place}, now(), 1, 'batch_started', {noise(32)}, {noise(size)})"
        for place, size in enumerate(append["events"])
    )
    statement = f"INSERT INTO plain_events VALUES {events}"
    if append["blobs"]:
        blobs = ", ".join(
            f"('default', repeat(md5(random()::text), 2), {size}, 'image/png', {noise(size)})"
            for size in append["blobs"]
        )
        columns = "tenant, sha256, size_bytes, media_type, data"
        statement = f"WITH b AS (INSERT INTO plain_blobs ({columns}) VALUES {blobs}) {statement}"
    return f"\\set n :n + 10\n{statement};\n"


def pgbench_rate(database: Database, clients: int, step: list[dict[str, list[int]]]) -> float:
    database.sql("TRUNCATE plain_events, plain_blobs")
    flags = [f"--client={clients}", "--jobs=2", f"--time={SECONDS}", "--protocol=prepared"]
    for number, append in enumerate(step):
        script = database.folder / f"append-{number}.sql"
        script.write_text(pgbench_script(append))
        flags.append(f"--file={script}")
    output = output_of([str(database.tools / "pgbench"), "-n", "-Dn=0", *flags, database.url])
    rate = re.search(r"tps = ([\d.]+) \(without initial connection time\)", output)
    if rate is None:
        raise BenchError(f"pgbench gave no rate: {output}")
    return float(rate[1])


def append_row(database: Database, journal: str, load: Load) -> Row:
    flags = [f"--sessions={load.sessions}", f"--planners={load.planners}", f"--blobs={load.blobs}"]
    our_rates, their_rates = [], []
    # In turns, so that a drift of the machine falls on both.
    for _ in range(load.turns):
        database.sql("CHECKPOINT")
        run = json.loads(database.load("append", journal, f"--seconds={SECONDS}", *flags))
        our_rates.append(run["rate"])
        database.sql("CHECKPOINT")
        their_rates.append(pgbench_rate(database, load.sessions, run["step"]))
    ours, theirs = median(our_rates), median(their_rates)
    return Row(
        load.work,
        f"{ours:,.0f}",
        f"{theirs:,.0f} (pgbench)",
        f"{ours / theirs:.0%}",
        f"{LEAST_SHARE:.0%} or more" if load.has_target else "",
        not load.has_target or ours / theirs >= LEAST_SHARE,
    )


def append_tables(options: argparse.Namespace) -> Iterator[Table]:
    with postgres(options) as database, recorder(database) as service:
        database.sql(PLAIN_TABLES)
        yield "Appends a second", [append_row(database, service.journal, load) for load in LOADS]
