"""Short ways to write the browser's actions. The session needs TOOL_BROWSER."""

import re
from collections.abc import Sequence
from typing import Any

from steadyhand import actions, v1
from steadyhand.actions import Button, Point

#: A ref such as "ref_7", a selector (CSS, "text=Refund", "role=button[name=Save]"), or an `nth`.
Element = str | v1.Target
#: That, or a point in the viewport.
Place = Element | Point


def nth(selector: str, match: int) -> v1.Target:
    """One of several matches, from 1."""
    return v1.Target(selector=selector, match=match)


def in_tab(tab_id: str, action: v1.Action) -> v1.Action:
    """The same browser action for a tab that need not be the active one."""
    if not action.HasField("browser"):
        raise ValueError("only a browser action has a tab")
    moved = v1.Action(browser=action.browser)
    moved.browser.tab_id = tab_id
    return moved


def goto(url: str) -> v1.Action:
    """A URL, or a path that starts with "/" and is put after the session's base URL."""
    return _action(navigate=v1.Navigate(url=url))


def back() -> v1.Action:
    return _action(navigate=v1.Navigate(to=v1.DESTINATION_BACK))


def forward() -> v1.Action:
    return _action(navigate=v1.Navigate(to=v1.DESTINATION_FORWARD))


def reload() -> v1.Action:
    return _action(navigate=v1.Navigate(to=v1.DESTINATION_RELOAD))


def entry() -> v1.Action:
    """Goes to the session's entry page."""
    return _action(navigate=v1.Navigate(to=v1.DESTINATION_ENTRY))


def click(at: Place, *, button: Button = "left", count: int = 1, holding: str = "") -> v1.Action:
    return _on_page(actions.click(_place(at), button=button, count=count, holding=holding))


def hover(at: Place) -> v1.Action:
    return _on_page(actions.move(_place(at)))


def drag(path: Sequence[Place], *, holding: str = "") -> v1.Action:
    return _on_page(actions.drag([_place(at) for at in path], holding=holding))


def scroll(at: Place, *, down: int = 0, right: int = 0) -> v1.Action:
    """By notches of 100 pixels. Negative ones go up, or to the left."""
    return _on_page(actions.scroll(_place(at), down=down, right=right))


def scroll_to(element: Element) -> v1.Action:
    return _action(scroll_to=v1.ScrollTo(target=_element(element)))


def fill(field: Element, value: str | bool) -> v1.Action:
    """A text, an option's label or value, or a bool for a checkbox or a radio button."""
    text = str(value).lower() if isinstance(value, bool) else value
    return _action(fill=v1.Fill(target=_element(field), value=text))


def press(chord: str, *, repeat: int = 1) -> v1.Action:
    return _on_page(actions.press(chord, repeat=repeat))


def type_text(text: str) -> v1.Action:
    """Into whatever has the focus."""
    return _on_page(actions.type_text(text))


def wait(seconds: float) -> v1.Action:
    return _on_page(actions.wait(seconds))


def screenshot(*, full_page: bool = False) -> v1.Action:
    return _action(screenshot=v1.PageScreenshot(full_page=full_page))


def zoom(top_left: Point, bottom_right: Point) -> v1.Action:
    return _on_page(actions.zoom(top_left, bottom_right))


def read_text(root: Element | None = None, *, offset: int = 0) -> v1.Action:
    """The visible text. `offset` is the `next_offset` of a result that was cut."""
    return _action(read_text=v1.ReadContent(root=_root(root), offset=offset))


def read_html(root: Element | None = None, *, offset: int = 0) -> v1.Action:
    return _action(read_html=v1.ReadContent(root=_root(root), offset=offset))


def read_tree(
    root: Element | None = None, *, interactive_only: bool = False, depth: int = 0, offset: int = 0
) -> v1.Action:
    """The accessibility tree, with a ref for each element."""
    return _action(
        read_page=v1.ReadPage(
            root=_root(root), interactive_only=interactive_only, depth=depth, offset=offset
        )
    )


def find(query: str) -> v1.Action:
    """The elements that best match words such as "search button", with their refs."""
    return _action(find=v1.Find(query=query))


def new_tab() -> v1.Action:
    return _action(new_tab=v1.NewTab())


def list_tabs() -> v1.Action:
    return _action(list_tabs=v1.ListTabs())


def switch_tab(tab_id: str) -> v1.Action:
    return _action(tab_id=tab_id, switch_tab=v1.SwitchTab())


def close_tab(tab_id: str) -> v1.Action:
    return _action(tab_id=tab_id, close_tab=v1.CloseTab())


def accept_dialog(text: str = "") -> v1.Action:
    """`text` is for a prompt."""
    return _action(answer_dialog=v1.AnswerDialog(accept=True, text=text))


def dismiss_dialog() -> v1.Action:
    return _action(answer_dialog=v1.AnswerDialog(accept=False))


def upload(field: Element, path: str, *more: str) -> v1.Action:
    """Chooses files of the desktop's. Like the next three, it must be in `optional_actions`."""
    return _action(upload=v1.Upload(target=_element(field), paths=[path, *more]))


def run_script(source: str) -> v1.Action:
    """The result's output is the script's last value, as JSON."""
    return _action(run_script=v1.RunScript(source=source))


def read_console(*, offset: int = 0) -> v1.Action:
    return _action(read_console=v1.ReadLog(offset=offset))


def read_network(*, offset: int = 0) -> v1.Action:
    return _action(read_network=v1.ReadLog(offset=offset))


def _action(**fields: Any) -> v1.Action:
    return v1.Action(browser=v1.BrowserAction(**fields))


def _on_page(action: v1.Action) -> v1.Action:
    """For the kinds that the desktop and the browser have in common."""
    return _action(**{field.name: value for field, value in action.ListFields()})


def _element(element: Element) -> v1.Target:
    if isinstance(element, v1.Target):
        return element
    if re.fullmatch(r"ref_\d+", element):
        return v1.Target(ref=element)
    return v1.Target(selector=element)


def _root(element: Element | None) -> v1.Target | None:
    return None if element is None else _element(element)


def _place(place: Place) -> actions.Place:
    return _element(place) if isinstance(place, str) else place
