"""The `computer` tool: its schema, and the action for a model's input.

The words are those of Anthropic's computer toolset, so one reader serves both.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from steadyhand import actions, v1
from steadyhand._messages import Json


@dataclass(frozen=True)
class Screen:
    """A model points at the screenshot, which may be smaller than the screen."""

    image: v1.Size
    native: v1.Size

    def to_native(self, x: float, y: float) -> actions.Point:
        return _rescale(x, y, self.image, self.native)

    def to_image(self, point: v1.Point) -> actions.Point:
        return _rescale(point.x, point.y, self.native, self.image)


def _rescale(x: float, y: float, source: v1.Size, to: v1.Size) -> actions.Point:
    """The pixel under the middle of this one."""
    return (
        int((math.floor(x) + 0.5) * to.width / source.width),
        int((math.floor(y) + 0.5) * to.height / source.height),
    )


class Input:
    """A model's input. It raises ValueError with words for the model."""

    def __init__(self, fields: Json, screen: Screen) -> None:
        self._unread = {name: value for name, value in fields.items() if value is not None}
        self._screen = screen

    def check_all_read(self) -> None:
        # Otherwise a click with "x" and "y" would land wherever the pointer is.
        if self._unread:
            raise ValueError(f"this call takes no {min(self._unread)!r}")

    def text(self, name: str = "text", default: str | None = None) -> str:
        value = self._unread.pop(name, default)
        if not isinstance(value, str):
            raise ValueError(f"{name} must be a string")
        return value

    def keys_held(self) -> str:
        return self.text(default="")

    def number(self, name: str, least: int, most: int, default: int | None = None) -> float:
        value = self._unread.pop(name, default)
        if not _is_within(value, least, most):
            raise ValueError(f"{name} must be a number from {least} to {most}")
        return float(value)

    def point(self, name: str = "coordinate") -> actions.Point:
        value, size = self._unread.pop(name, None), self._screen.image
        if not _fits(value, [size.width - 1, size.height - 1]):
            raise ValueError(f"{name} must be [x, y] within the {size.width}x{size.height} screen")
        return self._screen.to_native(*value)

    def point_if_any(self) -> actions.Point | None:
        return self.point() if "coordinate" in self._unread else None

    def corners(self) -> tuple[actions.Point, actions.Point]:
        value, size = self._unread.pop("region", None), self._screen.image
        if not _fits(value, [size.width, size.height] * 2):
            raise ValueError(
                f"region must be [x0, y0, x1, y1] within the {size.width}x{size.height} screen"
            )
        right, bottom = self._screen.to_native(*value[2:])
        native = self._screen.native
        corner = min(right, native.width), min(bottom, native.height)
        return self._screen.to_native(*value[:2]), corner


def _is_within(value: object, least: int, most: int) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and least <= value <= most


def _fits(value: object, limits: list[int]) -> bool:
    return (
        isinstance(value, list)
        and len(value) == len(limits)
        and all(_is_within(item, 0, limit) for item, limit in zip(value, limits, strict=True))
    )


def _click(button: actions.Button, count: int) -> Callable[[Input], v1.Action]:
    return lambda given: actions.click(
        given.point_if_any(), button=button, count=count, holding=given.keys_held()
    )


_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def _scroll(given: Input) -> v1.Action:
    direction = given.text("scroll_direction")
    if direction not in _DIRECTIONS:
        raise ValueError(f"scroll_direction must be one of {', '.join(_DIRECTIONS)}")
    right, down = _DIRECTIONS[direction]
    amount = round(given.number("scroll_amount", 1, 1000))
    return actions.scroll(
        given.point_if_any(), right=right * amount, down=down * amount, holding=given.keys_held()
    )


_ACTIONS: dict[str, Callable[[Input], v1.Action]] = {
    "screenshot": lambda _: actions.screenshot(),
    "zoom": lambda given: actions.zoom(*given.corners()),
    "left_click": _click("left", 1),
    "right_click": _click("right", 1),
    "middle_click": _click("middle", 1),
    "double_click": _click("left", 2),
    "triple_click": _click("left", 3),
    "left_click_drag": lambda given: actions.drag(
        [given.point("start_coordinate"), given.point()], holding=given.keys_held()
    ),
    "mouse_move": lambda given: actions.move(given.point()),
    "left_mouse_down": lambda _: v1.Action(button_down=v1.ButtonDown()),
    "left_mouse_up": lambda _: v1.Action(button_up=v1.ButtonUp()),
    "cursor_position": lambda _: v1.Action(cursor_position=v1.CursorPosition()),
    "scroll": _scroll,
    "type": lambda given: actions.type_text(given.text()),
    "key": lambda given: actions.press(
        given.text(), repeat=round(given.number("repeat", 1, 100, default=1))
    ),
    "hold_key": lambda given: actions.press(given.text(), hold=given.number("duration", 0, 300)),
    "wait": lambda given: actions.wait(given.number("duration", 0, 300)),
}


def read_action(given: Input) -> v1.Action:
    name = given.text("action")
    if name not in _ACTIONS:
        raise ValueError(f"there is no action {name!r}. Use one of {', '.join(_ACTIONS)}")
    return _ACTIONS[name](given)


def describe(screen: Screen) -> str:
    return (
        f"Operates a Linux desktop whose screen has {screen.image.width}x{screen.image.height} "
        "pixels. Calls run in order, up to the first that fails. The last one returns the screen "
        "once it has settled. Give only the fields that the action takes."
    )


def schema() -> dict[str, Any]:
    def numbers(count: int, description: str) -> dict[str, Any]:
        size = {"minItems": count, "maxItems": count}
        return {"type": "array", "items": {"type": "integer"}, **size, "description": description}

    return {
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": list(_ACTIONS)},
            "coordinate": numbers(
                2, "[x, y] from the top left: where to click, scroll or move, or where a drag ends."
            ),
            "start_coordinate": numbers(2, "For left_click_drag: where it starts."),
            "region": numbers(4, "For zoom: [x0, y0, x1, y1], the part to see enlarged."),
            "text": {
                "type": "string",
                "description": "For type: the text. For key and hold_key: a key or a chord, such "
                "as Return or ctrl+s. For a click, a drag or scroll: keys to hold meanwhile.",
            },
            "repeat": {"type": "integer", "description": "For key: how often to press it."},
            "duration": {"type": "number", "description": "For wait and hold_key: seconds."},
            "scroll_direction": {"type": "string", "enum": list(_DIRECTIONS)},
            "scroll_amount": {"type": "integer", "description": "For scroll: wheel notches."},
        },
        "required": ["action"],
        "additionalProperties": False,
    }
