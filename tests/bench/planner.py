"""The planner's share of a step, alone and under load, and the sizes that follow from it."""

import argparse
from collections.abc import Iterator

from lone_session import measure_alone
from many_sessions import SESSIONS, crowd_rows, measure_crowd
from sizing import sizing
from table import Table


def planner_tables(options: argparse.Namespace) -> Iterator[Table]:
    session, rows = measure_alone(options)
    yield "One session", rows
    crowd = measure_crowd(options)
    yield f"{SESSIONS} sessions on one planner", crowd_rows(crowd)
    yield "Projection", sizing(session, crowd)
