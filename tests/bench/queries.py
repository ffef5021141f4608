"""Times each list query on a year's history, and on one a tenth of its size."""

import argparse
import contextlib
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import grpc

from executor_client import load_messages
from programs import TIMEOUT_SECONDS, BenchError
from query_list import LONG_SESSION, LONG_STEPS, Query, queries
from record import Database, postgres, recorder
from table import Row, Table

FULL_SIZE = 200_000
WARM_UP_ROUNDS = 3
ROUNDS = 200
MOST_MS = 50
MOST_RATIO = 2


@dataclass(frozen=True)
class History:
    channel: grpc.Channel
    messages: Any
    # One of about fifty events, from the middle of the year.
    short_session: str

    def call(self, method: str, request: Any) -> Any:
        call: Any = self.channel.unary_unary(f"/steadyhand.v1.Recorder/{method}")
        try:
            answer = call(request.SerializeToString(), timeout=TIMEOUT_SECONDS)
        except grpc.RpcError as error:
            raise BenchError(f"{method} failed: {error}") from None
        return self.messages[f"steadyhand.v1.{method}Response"].FromString(answer)

    def request(self, query: Query) -> Any:
        """The request, with the token of the page at the query's depth."""
        request = self.messages[f"steadyhand.v1.{query.method}Request"](**query.fields)
        if query.method == "ListEvents" and not request.session:
            request.session = self.short_session
        if query.depth:
            size = request.page_size or 100
            total = sum(count for count, _ in self.pages(query.method, request, math.inf))
            skipped = round((total - size) * query.depth)
            *_, (_, request.page_token) = self.pages(query.method, request, skipped)
        return request

    def pages(self, method: str, first: Any, items: float) -> Iterator[tuple[int, str]]:
        """The size of each page of the first so many items, and the token after it."""
        request = type(first)()
        request.CopyFrom(first)
        while items > 0:
            request.page_size = int(min(items, 1000))
            page = self.call(method, request)
            yield count_items(page), page.next_page_token
            items = items - count_items(page) if page.next_page_token else 0
            request.page_token = page.next_page_token


def count_items(page: Any) -> int:
    return len(getattr(page, page.DESCRIPTOR.fields[0].name))


@contextlib.contextmanager
def filled(database: Database, sessions: int, messages: Any) -> Iterator[History]:
    with recorder(database) as service:
        database.load("record", service.journal, LONG_SESSION, LONG_STEPS)
        database.load("fill", database.url, LONG_SESSION, sessions)
        # What autovacuum does in the course of a year.
        database.sql("VACUUM ANALYZE")
        database.sql("CHECKPOINT")
        short = database.sql(
            f"SELECT name FROM sessions WHERE id > {sessions // 2} AND last_sequence = 52"
            " ORDER BY id LIMIT 1"
        )
        yield History(service.channel, messages, short)


def p95(milliseconds: list[float]) -> float:
    return sorted(milliseconds)[math.ceil(len(milliseconds) * 0.95) - 1]


class Timing:
    def __init__(self, history: History, query: Query) -> None:
        self._history = history
        self._method = query.method
        self._request = history.request(query)
        self.items = count_items(history.call(self._method, self._request))
        self.milliseconds: list[float] = []
        if (self.items > 0) != query.finds:
            raise BenchError(f"{query.work}: {self.items} items were not expected")

    def measure(self) -> None:
        start = time.perf_counter()
        self._history.call(self._method, self._request)
        self.milliseconds.append((time.perf_counter() - start) * 1000)


def query_row(query: Query, large: Timing, small: Timing) -> Row:
    ours, tenth = (p95(timing.milliseconds[WARM_UP_ROUNDS:]) for timing in (large, small))
    items = large.items if large.items == small.items else f"{large.items}, {small.items}"
    return Row(
        f"{query.work} ({items})",
        f"{ours:.1f} ms",
        f"{tenth:.1f} ms",
        f"{ours / tenth:.2f}x",
        f"under {MOST_MS} ms, {MOST_RATIO}x",
        ours < MOST_MS and ours <= MOST_RATIO * tenth,
    )


def query_tables(options: argparse.Namespace) -> Iterator[Table]:
    with postgres(options) as database:
        messages = load_messages(database.folder, "steadyhand/v1/recorder.proto")
        start = time.monotonic()
        with (
            filled(database.create("tenth"), options.sessions // 10, messages) as small,
            filled(database, options.sessions, messages) as large,
        ):
            sessions, events, size = database.sql(
                "SELECT count(*), (SELECT count(*) FROM events),"
                " pg_database_size(current_database()) FROM sessions"
            ).split("|")
            print(
                f"\n{int(sessions):,} sessions and {int(events):,} events in "
                f"{int(size) / 1e9:.1f} GB, filled in {time.monotonic() - start:.0f} s. "
                f"The p95 of {ROUNDS} calls, whose baseline is a tenth of that size.",
                flush=True,
            )
            timings = [(query, Timing(large, query), Timing(small, query)) for query in queries()]
            # Each round has every query at both sizes, so that noise falls on all alike.
            for number in range(WARM_UP_ROUNDS + ROUNDS):
                for _, *pair in timings:
                    pair[number % 2].measure()
                    pair[1 - number % 2].measure()
    yield "Query (items)", [query_row(*timing) for timing in timings]
