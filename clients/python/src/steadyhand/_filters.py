"""Which sessions a query or a bulk call is about."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, TypedDict

from steadyhand import v1

#: A time with a zone, or an age.
Moment = datetime | timedelta


class Filter(TypedDict, total=False):
    """The fields of `v1.SessionFilter`, as keyword arguments. All that is given must hold."""

    states: Iterable[v1.SessionState.ValueType]
    failure_reasons: Iterable[v1.FailureReason.ValueType]
    created_since: Moment | None
    created_before: Moment | None
    labels: Mapping[str, str] | None
    model: str
    creator: str
    words: str
    in_doubt: bool
    unretried: bool
    failed_goal: str | None
    legal_hold: bool


def to_filter(conditions: Filter) -> v1.SessionFilter:
    if unknown := conditions.keys() - Filter.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    fields: dict[str, Any] = dict(conditions)
    for name in ("created_since", "created_before"):
        if (moment := fields.get(name)) is not None:
            fields[name] = _to_time(name, moment)
    return v1.SessionFilter(**fields)


def _to_time(name: str, moment: Moment) -> datetime:
    if isinstance(moment, timedelta):
        return datetime.now(UTC) - moment
    if not isinstance(moment, datetime):
        raise TypeError(f"{name} is a datetime or a timedelta, not {moment!r}")
    if moment.utcoffset() is None:
        raise ValueError(f"{name} needs a time zone, such as tzinfo=datetime.UTC")
    return moment
