"""Measures what PostgreSQL stores for each step of a real session on a local stack."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from programs import BenchError, first_line, local_stack, output_of, running, scratch_folder
from table import Row, Table

STEPS = 100
# The model types a line into a terminal at each step, so that every screenshot is new.
SCRIPT = f"""
log_bodies: false
conversations:
  - turns:
      - text: The line before has appeared, so I will type the next one.
        calls: [{{name: type, input: {{text: "Invoice {{turn}} is posted\\n"}}}}]
        repeat: {STEPS - 1}
      - text: Done.
"""
SPEC = {
    "goals": [{"task": "Note each posted invoice."}],
    "desktop": {"applications": [{"command": ["xterm", "-fullscreen", "-e", "cat"]}]},
    "limits": {"max_steps": STEPS, "max_cost_micros": 10**9},
}

IMAGE = "media_type LIKE 'image/%'"
# In bytes. Those of tables are of whole pages, with what is unused in them.
SIZES = {
    "Events": "pg_table_size('events')",
    "Their index": "pg_indexes_size('events')",
    "Model requests and replies": f"(SELECT sum(size_bytes) FROM blobs WHERE NOT {IMAGE})",
    "Screenshots, 1280x800": f"(SELECT sum(size_bytes) FROM blobs WHERE {IMAGE})",
    "The blobs' rows, indexes and references": (
        "pg_total_relation_size('blobs') + pg_total_relation_size('blob_references')"
        " - coalesce((SELECT sum(size_bytes) FROM blobs), 0)"
    ),
    "The whole database": "pg_database_size(current_database())",
}


def query(stack: Path, statement: str) -> list[int]:
    port = (stack / "postgres/server/data/postmaster.pid").read_text().splitlines()[3]
    url = f"postgresql://steadyhand@127.0.0.1:{port}/postgres"
    password = (stack / "postgres/password").read_text()
    row = output_of(["psql", "-XAtq", "-c", statement, url], PGPASSWORD=password)
    return [int(cell or 0) for cell in row.strip().split("|")]


def storage_tables(options: argparse.Namespace) -> Iterator[Table]:
    sizes = "SELECT " + ", ".join(SIZES.values())
    with scratch_folder() as folder:
        (folder / "script.yaml").write_text(SCRIPT)
        (folder / "spec.json").write_text(json.dumps(SPEC))
        model = [str(options.bin / "steadyhand-stand-in-model"), f"--script={folder}/script.yaml"]
        with running(model, folder) as stand_in:
            given = {
                "ANTHROPIC_BASE_URL": first_line(stand_in),
                "ANTHROPIC_API_KEY": "stand-in-key",
            }
            with local_stack(options.bin, folder, [], **given) as variables:
                before = query(folder / "stack", sizes)
                run = [str(options.bin / "steadyhand"), "run", "-f", str(folder / "spec.json")]
                output_of(run, 600, HOME=str(folder), **variables)
                after = query(folder / "stack", sizes)
                steps, events = query(folder / "stack", "SELECT steps, last_sequence FROM sessions")
    if steps < STEPS:
        raise BenchError(f"the session ended after {steps} of its {STEPS} steps")
    growth = zip(SIZES, before, after, strict=True)
    rows = [Row(part, f"{(end - start) / steps / 1000:.1f} kB") for part, start, end in growth]
    yield f"Stored for a step of {events / steps:.1f} events", rows
