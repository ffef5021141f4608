"""Simple tasks on real applications, for a screen of 512x384 or more."""

import shlex
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Task:
    name: str
    words: str
    application: list[str]
    # What answer.txt holds once the task is done.
    answer: str

    def spec(self, model: str, steps: int) -> dict[str, Any]:
        check = {"file": {"path": "answer.txt", "content": {"equals": self.answer}}}
        return {
            "goals": [{"task": self.words, "checks": [check]}],
            "model": {"id": model},
            "desktop": {"applications": [{"command": self.application}]},
            # A small model is no judge of its own work, so the exact check alone decides.
            "verification": {"disabled": True, "max_retries": 1},
            "limits": {"max_steps": steps, "max_duration": "20m"},
            # Nobody is there to respond.
            "waits": {"timeout": "1s"},
        }


def dialog(*flags: str) -> list[str]:
    """A dialog whose output goes to answer.txt."""
    command = shlex.join(["yad", "--center", "--width=400", "--borders=20", *flags])
    return ["sh", "-c", f"NO_AT_BRIDGE=1 GDK_DPI_SCALE=1.5 exec {command} >~/answer.txt"]


TASKS = [
    Task(
        "button",
        "Click the button Green, once. The dialog stays open.",
        dialog(
            "--title=Colours",
            "--text=Choose a colour",
            "--buttons-layout=spread",
            *(f"--button={colour}:echo {colour}" for colour in ("Red", "Green", "Blue")),
        ),
        "Green",
    ),
    Task(
        "field",
        "Type hello into the text field, and then press Enter.",
        dialog("--title=Greeting", "--entry", "--text=Greeting"),
        "hello",
    ),
    Task(
        "terminal",
        "In the terminal, run this command: echo 42 > ~/answer.txt",
        ["xterm", "-fa", "DejaVu Sans Mono", "-fs", "12", "-geometry", "46x14+10+10"],
        "42",
    ),
]
