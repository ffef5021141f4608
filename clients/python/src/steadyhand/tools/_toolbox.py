"""Runs a model's calls on a desktop, whichever API they came through."""

import base64
import contextlib
import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from steadyhand import actions, v1
from steadyhand._desktop import Desktop
from steadyhand._errors import ActionFailed, AlreadyExists, Error, InvalidArgument
from steadyhand.tools import _computer

# The words that Anthropic's toolset prescribes.
_NOT_EXECUTED = "Not executed: an earlier computer action in this turn failed."


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    read: Callable[[_computer.Input], v1.Action]


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    #: An object, or its JSON text.
    input: object


@dataclass(frozen=True)
class Answer:
    text: str
    is_error: bool = False
    #: In base64. An error has none.
    png: str = ""


class Toolbox:
    def __init__(self, desktop: Desktop, timeout: float | None) -> None:
        """Waits until the session has its desktop, whose size the tools must know."""
        self._desktop = desktop
        self._timeout = timeout
        enabled, self._screen = _await_desktop(desktop, timeout)
        offered = {
            v1.TOOL_COMPUTER: Tool(
                "computer",
                _computer.describe(self._screen),
                _computer.schema(),
                _computer.read_action,
            ),
            v1.TOOL_SHELL: Tool(
                "bash",
                "Runs a command in the desktop's Bash, which keeps its state between calls.",
                {
                    "type": "object",
                    "properties": {"command": {"type": "string"}},
                    "required": ["command"],
                    "additionalProperties": False,
                },
                lambda given: actions.shell(given.text("command")),
            ),
        }
        self.tools = {tool.name: tool for kind, tool in offered.items() if kind in enabled}

    def run(self, calls: Iterable[Call]) -> list[tuple[Call, Answer]]:
        """Answers the calls of these tools, and passes over any others."""
        ours = [call for call in calls if call.tool in self.tools]
        last_look = next((call for call in reversed(ours) if call.tool == "computer"), None)
        answers: list[Answer] = []
        for call in ours:
            if answers and answers[-1].is_error:
                answers.append(Answer(_NOT_EXECUTED, is_error=True))
            else:
                answers.append(self._answer(call, shows_screen=call is last_look))
        return list(zip(ours, answers, strict=True))

    def _answer(self, call: Call, shows_screen: bool) -> Answer:
        try:
            action = self._read(call)
        except ValueError as error:
            return Answer(f"Not executed: {error}.", is_error=True)
        # Request ids are shared by a tenant's sessions, and are short.
        request_id = hashlib.sha256(f"{self._desktop.name} {call.id}".encode()).hexdigest()
        try:
            response = self._desktop.act(action, request_id=request_id, timeout=self._timeout)
        except InvalidArgument as error:
            return Answer(f"Not executed: {error.message}", is_error=True)
        except AlreadyExists:
            return Answer("Not executed: an earlier call had the same id.", is_error=True)
        except ActionFailed as error:
            return Answer(self._words(error.response) or "Not executed.", is_error=True)
        shows_screen |= action.WhichOneof("kind") in ("screenshot", "zoom")
        png = base64.b64encode(response.image).decode() if shows_screen else ""
        return Answer(self._words(response) or "OK", png=png)

    def _read(self, call: Call) -> v1.Action:
        if not call.id:
            raise ValueError("the call has no id")
        try:
            fields = json.loads(call.input) if isinstance(call.input, str) else call.input
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"the input is not JSON: {error}") from None
        if not isinstance(fields, Mapping):
            raise ValueError("the input must be an object")
        given = _computer.Input(fields, self._screen)
        action = self.tools[call.tool].read(given)
        given.check_all_read()
        return action

    def _words(self, response: v1.ActResponse) -> str:
        result = response.results[0]
        lines = [result.output.decode(errors="replace"), result.message, response.message]
        if result.exit_status:
            lines.append(f"Exit status: {result.exit_status}")
        if result.HasField("cursor"):
            lines.append("X={}, Y={}".format(*self._screen.to_image(result.cursor)))
        return "\n".join(line for line in lines if line.strip())


def _await_desktop(
    desktop: Desktop, timeout: float | None
) -> tuple[list[v1.Tool.ValueType], _computer.Screen]:
    enabled: list[v1.Tool.ValueType] = []
    with contextlib.closing(desktop.watch(timeout=timeout)) as events:
        for event in events:
            enabled.extend(event.session_created.spec.tools.enabled)
            if event.HasField("desktop_leased"):
                lease = event.desktop_leased
                return enabled, _computer.Screen(lease.image_size, lease.screen_size)
    desktop.result()
    raise Error(f"{desktop.name} ended without a desktop")
