"""Messages from what a caller may write in their place."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from steadyhand import v1

M = TypeVar("M", bound=Message)
Json = Mapping[str, Any]
Spec = v1.SessionSpec | Json | None
Goals = str | v1.Goal | Json | Sequence[str | v1.Goal | Json]


def to_message(kind: type[M], value: M | Json | None) -> M:
    """A new message, so that the caller's own is never changed."""
    message = kind()
    if isinstance(value, Mapping):
        try:
            json_format.ParseDict(dict(value), message)
        except json_format.ParseError as error:
            raise ValueError(f"not a {kind.__name__}: {error}") from None
    elif isinstance(value, kind):
        message.CopyFrom(value)
    elif value is not None:
        raise TypeError(f"expected a {kind.__name__} or a dict, not a {type(value).__name__}")
    return message


def to_spec(goals: Goals, spec: Spec) -> v1.SessionSpec:
    """`goals` follow the spec's own."""
    message = to_message(v1.SessionSpec, spec)
    for goal in [goals] if isinstance(goals, str | v1.Goal | Mapping) else goals:
        message.goals.append(
            v1.Goal(task=goal) if isinstance(goal, str) else to_message(v1.Goal, goal)
        )
    return message


def to_values(values: Mapping[str, str] | None) -> dict[str, str]:
    """Only the caller knows how a number or a date is to be typed."""
    for name, value in (values or {}).items():
        if not isinstance(value, str):
            raise TypeError(f"the value of {name} is the text to type, not {value!r}")
    return dict(values or {})


def session_name(name_or_id: str) -> str:
    return name_or_id if "/" in name_or_id else f"sessions/{name_or_id}"


def to_commit(posted: bool) -> v1.Commit.ValueType:
    if not isinstance(posted, bool):
        raise TypeError(f"posted is True or False, not {posted!r}")
    return v1.COMMIT_COMMITTED if posted else v1.COMMIT_NOT_COMMITTED


def to_edit(changes: Spec, clear: Sequence[str]) -> v1.SpecEdit:
    return v1.SpecEdit(changes=to_message(v1.SessionSpec, changes), clear=to_list(clear))


def to_list(texts: Sequence[str]) -> list[str]:
    """One text stands for a list of one, and not for its letters."""
    return [texts] if isinstance(texts, str) else list(texts)
