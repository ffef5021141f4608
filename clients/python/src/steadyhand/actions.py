"""Short ways to write the common kinds of `v1.Action`. Points are in the screen's own pixels."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

from google.protobuf.duration_pb2 import Duration

from steadyhand import v1

Point = tuple[int, int]
#: A point, or what `text` or `cell` returns.
Place = Point | v1.Target
Button = Literal["left", "right", "middle", "back", "forward"]


def text(words: str, *, match: int = 0, scene: str = "") -> v1.Target:
    """Words on the screen. Without `match`, which counts from 1, they must be there only once.

    With an observation's `scene`, the action is refused if that scene has changed.
    """
    return v1.Target(text=words, match=match, scene=scene)


def cell(name: str, *, scene: str = "") -> v1.Target:
    """A cell, such as "B3", of the grid of that `scene`, or else of the newest grid."""
    return v1.Target(cell=name, scene=scene)


def click(
    at: Place | None = None, *, button: Button = "left", count: int = 1, holding: str = ""
) -> v1.Action:
    """Without `at`, it clicks where the pointer is. `holding` is a chord, such as "ctrl+shift"."""
    pressed = v1.Button.Value(f"BUTTON_{button.upper()}")
    return v1.Action(
        click=v1.Click(target=_target(at), button=pressed, count=count, modifiers=_keys(holding))
    )


def move(to: Place) -> v1.Action:
    return v1.Action(move=v1.Move(target=_target(to)))


def drag(path: Sequence[Place], *, holding: str = "") -> v1.Action:
    targets = [target for place in path if (target := _target(place)) is not None]
    return v1.Action(drag=v1.Drag(path=targets, modifiers=_keys(holding)))


def scroll(
    at: Place | None = None, *, down: int = 0, right: int = 0, holding: str = ""
) -> v1.Action:
    """By notches of the wheel. Negative ones go up, or to the left."""
    return v1.Action(
        scroll=v1.Scroll(target=_target(at), down=down, right=right, modifiers=_keys(holding))
    )


def press(chord: str, *, repeat: int = 1, hold: float | None = None) -> v1.Action:
    """A key or a chord, such as "Return" or "ctrl+s", kept down for `hold` seconds."""
    return v1.Action(
        press_keys=v1.PressKeys(keys=_keys(chord), repeat=repeat, hold=_duration(hold))
    )


def type_text(text: str) -> v1.Action:
    return v1.Action(type_text=v1.TypeText(text=text))


def wait(seconds: float) -> v1.Action:
    return v1.Action(wait=v1.Wait(duration=_duration(seconds)))


def screenshot() -> v1.Action:
    return v1.Action(screenshot=v1.Screenshot())


def zoom(top_left: Point, bottom_right: Point) -> v1.Action:
    (left, top), (right, bottom) = top_left, bottom_right
    region = v1.Region(x=left, y=top, width=right - left, height=bottom - top)
    return v1.Action(zoom=v1.Zoom(region=region))


def observe(*, words: bool = False, grid: tuple[int, int] | None = None) -> v1.Action:
    """Describes the screen. `grid` is its rows and columns."""
    size = v1.GridSize(rows=grid[0], columns=grid[1]) if grid else None
    return v1.Action(observe=v1.Observe(words=words, grid=size))


def preview(*actions: v1.Action) -> v1.Action:
    """Turns their cells and texts into points and applies the policy. Nothing is sent."""
    return v1.Action(preview=v1.Preview(actions=actions))


def read_clipboard() -> v1.Action:
    return v1.Action(read_clipboard=v1.ReadClipboard())


def write_clipboard(text: str) -> v1.Action:
    return v1.Action(write_clipboard=v1.WriteClipboard(text=text))


def paste(text: str | None = None, *, chord: str = "") -> v1.Action:
    """Pastes `text`, or else what is on the clipboard, with "ctrl+v" or with `chord`."""
    return v1.Action(paste=v1.Paste(text=text, keys=_keys(chord)))


def launch(program: str, *arguments: str) -> v1.Action:
    """Starts an application, and waits for its window. No shell reads the arguments."""
    return v1.Action(launch=v1.Launch(command=[program, *arguments]))


def shell(command: str, *, timeout: float | None = None) -> v1.Action:
    """Runs Bash source. The session needs TOOL_SHELL. The result has the exit status."""
    return v1.Action(shell=v1.Shell(command=command, timeout=_duration(timeout)))


def _target(place: Place | None) -> v1.Target | None:
    if place is None or isinstance(place, v1.Target):
        return place
    if isinstance(place, str):
        raise TypeError(f"write text({place!r}) or cell({place!r}), not a bare string")
    x, y = place
    return v1.Target(point=v1.Point(x=x, y=y))


def _keys(chord: str) -> list[str]:
    # In "ctrl++" the second plus is a key.
    return re.split(r"(?<=[^+])\+", chord) if chord else []


def _duration(seconds: float | None) -> Duration | None:
    if seconds is None:
        return None
    duration = Duration()
    duration.FromTimedelta(timedelta(seconds=seconds))
    return duration
