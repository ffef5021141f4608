"""Answers a running session's waits with the caller's functions."""

import inspect
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from steadyhand import v1
from steadyhand._errors import FailedPrecondition
from steadyhand._messages import Json
from steadyhand._session import Session

_MOST_RESULT_BYTES = 64 << 10

_log = logging.getLogger("steadyhand")


@dataclass(frozen=True)
class CallerTool:
    """A function that the model may call, with keyword arguments that satisfy `input_schema`.

    The model gets what it returns, as JSON unless that is a str, or the exception that it raises.
    The name and the description default to the function's name and docstring.
    """

    function: Callable[..., object]
    input_schema: Json | None = None
    name: str = ""
    description: str = ""


class Handlers(TypedDict, total=False):
    """A handler that returns None leaves the wait to somebody else."""

    on_approval: Callable[[v1.OpenWait], bool | v1.Response | None]
    on_question: Callable[[str], str | v1.Response | None]
    #: For the waits that nothing above is given for, such as a check or a commit.
    on_wait: Callable[[v1.OpenWait], bool | str | v1.Response | None]
    on_event: Callable[[v1.Event], object]
    tools: Sequence[CallerTool]


class Attendant:
    def __init__(self, handlers: Handlers) -> None:
        if unknown := handlers.keys() - Handlers.__optional_keys__:
            raise TypeError(f"run() got an unexpected keyword argument {min(unknown)!r}")
        self._handlers = handlers
        self._tools = [
            (tool.name or tool.function.__name__, tool) for tool in handlers.get("tools", ())
        ]

    def declare(self, spec: v1.SessionSpec) -> None:
        """Offers the model what the handlers can answer."""
        if self._handlers.get("on_question"):
            spec.waits.allow_questions = True
        for name, tool in self._tools:
            spec.tools.caller_tools.add(
                name=name,
                description=tool.description or inspect.getdoc(tool.function) or "",
                input_schema=json.dumps(dict(tool.input_schema)) if tool.input_schema else "",
            )

    def attend(self, session: Session) -> None:
        """Returns when the session has ended."""
        for event in session.watch():
            if on_event := self._handlers.get("on_event"):
                on_event(event)
            if event.HasField("wait_started"):
                # The watch starts from the first event, so this wait may be long over.
                for wait in session.get().waits:
                    if wait.id == event.sequence:
                        self._answer(session, wait)

    def _answer(self, session: Session, wait: v1.OpenWait) -> None:
        response = self._ask(wait)
        if response is None:
            _log.warning("%s needs a response to wait %d: %r", session.name, wait.id, wait.prompt)
            return
        try:
            session.respond(wait.id, response)
        except FailedPrecondition as error:
            if error.reason not in ("WAIT_CLOSED", "SESSION_ENDED"):
                raise
            _log.warning("the response to wait %d of %s came too late", wait.id, session.name)

    def _ask(self, wait: v1.OpenWait) -> bool | str | v1.Response | None:
        handlers = self._handlers
        if wait.kind == v1.WAIT_KIND_APPROVAL and (on_approval := handlers.get("on_approval")):
            return on_approval(wait)
        if wait.kind == v1.WAIT_KIND_QUESTION and (on_question := handlers.get("on_question")):
            return on_question(wait.prompt)
        if tool := dict(self._tools).get(wait.tool_call.name):
            return _call(tool, wait.tool_call)
        on_wait = handlers.get("on_wait")
        return on_wait(wait) if on_wait else None


def _call(tool: CallerTool, call: v1.CallerToolCall) -> v1.Response:
    decision = v1.DECISION_YES
    try:
        value = tool.function(**json.loads(call.input or "{}"))
    except Exception as error:
        _log.warning("the tool %s failed", call.name, exc_info=True)
        decision, value = v1.DECISION_NO, f"{type(error).__name__}: {error}"
    # The tool has run, so no flaw in its result may tell the model that it failed.
    data = _as_text(value).encode(errors="replace")
    if len(data) > _MOST_RESULT_BYTES:
        notice = f"\n[cut off: the result has {len(data)} bytes]".encode()
        data = data[: _MOST_RESULT_BYTES - len(notice)] + notice
    return v1.Response(decision=decision, text=data.decode(errors="ignore"))


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError):
        # JSON has no form for a date as a key, or for a cycle.
        return str(value)
