"""Targets by text and cell, for a model and for a caller, on our desktop and on its own."""

import base64
import json

import pytest

import product
from curl import Curl
from logged_app import look_until

FORM = "yad --form --title=Order --field=Customer --button=Discard:1 --button=Submit:0 >order"
SCRIPT = """
conversations:
  - match: Paste and submit
    turns:
      - calls: [clipboard_read, {name: screen_observe, input: {rows: 4, columns: 4}}]
      - expect: [Müller, 'Window "Order"', Submit, Cell]
        calls: [clipboard_paste, {name: screen_click, input: {text: Submit, preview: true}}]
      - expect: Nothing was sent
        calls: [{name: clipboard_paste, input: {keys: Return}}]
      - expect: must be ctrl+v
        calls: [{name: screen_click, input: {cell: Z9}}]
      - calls: [{name: screen_click, input: {text: submit}}]
      - text: Done.
  - match: Only submit
    turns:
      - calls: [{name: screen_click, input: {text: Nowhere}}]
      - expect: No input was sent
        calls:
          - {name: type, input: {text: Ada}}
          - screen_observe
          - {name: screen_click, input: {text: Submit}}
      - {expect: Customer, text: Done.}
"""


@pytest.fixture(scope="module")
def stack():
    with product.start(SCRIPT, flags=["--screen=800x500"]) as running:
        yield running


def with_form(spec, expected):
    check = {"run": "until [ -s order ]; do sleep 0.05; done; cat order", "output": expected}
    desktop = {"applications": [{"command": ["sh", "-c", FORM]}], "settle": {}}
    goal = {"task": spec.pop("task", ""), "checks": [{"command": check}]}
    return spec | {"goals": [goal], "desktop": desktop | spec.get("desktop", {})}


def test_a_model_pastes_the_preloaded_clipboard_and_clicks_by_text(stack):
    spec = {
        "task": "Paste and submit",
        "tools": {"enabled": ["targets", "clipboard"]},
        "desktop": {
            "clipboard": "Müller",
            "max_image_size": {"width": 400, "height": 400},
            # The model looks only once, so the form has to be drawn by then.
            "settle": {"first_change": "1s", "quiet": "1s"},
        },
    }
    result = stack.wait(stack.create(with_form(spec, {"equals": "Müller|"})))["result"]
    assert result.get("verification") == "VERIFICATION_CHECKED", result


def test_a_callers_screenshot_is_observed_previewed_watched_and_worked_on(stack):
    http = Curl(stack.env["STEADYHAND_GATEWAY"], stack.env["STEADYHAND_API_KEY"])
    # A direct session plays the caller's own screen.
    spec = json.dumps(with_form({}, {"equals": "Ada|"}))
    screen = stack.cli("open", "-f", "-", input=spec).stdout.strip()
    name = http.call(
        "Planner/CreateSession",
        spec={
            "mode": "MODE_PREDICT",
            "tools": {"enabled": ["TOOL_COMPUTER", "TOOL_TARGETS"]},
            "desktop": {"max_image_size": {"width": 400, "height": 400}},
            "policy": {"blocked_keys": ["Escape"]},
            "limits": {"max_steps": 5},
        },
    )["name"]

    def carry_out(*actions):
        return http.call("Planner/Act", name=screen, actions=[*actions, {"screenshot": {}}])[
            "image"
        ]

    def inspect(*actions, **fields):
        return http.call("Planner/Act", name=name, actions=actions, **fields)

    def preview(target):
        return inspect({"preview": {"actions": [{"click": {"target": target}}]}})["results"][0]

    looks = look_until(stack, screen, "Submit")
    first = carry_out()
    grid = {"words": True, "grid": {"rows": 2, "columns": 4}}
    answer = inspect({"observe": grid}, screenshot=first, note="A first look")
    seen = answer["results"][0]["observation"]
    assert base64.b64decode(answer["image"]).startswith(b"\x89PNG") and answer["image"] != first
    [box] = [word["bounds"] for word in seen["words"] if word["text"] == "Submit"]
    point = preview({"text": "Submit"})["resolved"][0]["click"]["target"]["point"]
    assert 0 < point["x"] - box["x"] < box["width"] and 0 < point["y"] - box["y"] < box["height"]
    cell = preview({"cell": "B2"})["resolved"][0]["click"]["target"]["point"]
    assert cell == {"x": 300, "y": 375}
    [blocked] = inspect({"preview": {"actions": [{"pressKeys": {"keys": ["esc"]}}]}})["results"]
    assert blocked["outcome"] == "OUTCOME_REFUSED"
    refused = http.post("/v1/Planner/Act", {"name": name, "actions": [{"click": {}}]})
    assert "observe, preview or screenshot" in refused.message

    answer = http.call("Planner/Predict", name=name, screenshot=first, instruction="Only submit")
    assert answer["actions"] == [{"typeText": {"text": "Ada"}}]
    second = carry_out(*answer["actions"])
    # A refresh between two predictions does not disturb them.
    inspect(screenshot=second)
    for target in ({"cell": "B2"}, {"text": "Submit", "scene": seen["scene"]}):
        assert preview(target)["refusal"] == "REFUSAL_STALE_SCREEN"
    shown = inspect({"screenshot": {}})["image"]
    with http.open("/v1/Planner/WatchScreen", "--json", json.dumps({"name": name})) as watch:
        assert next(watch.events())["data"]["image"] == shown

    answer = http.call("Planner/Predict", name=name, screenshot=second)
    [click] = answer["actions"]
    assert click["click"]["target"]["point"] == pytest.approx(point, abs=2)
    answer = http.call("Planner/Predict", name=name, screenshot=carry_out(click), lastGoal=True)
    assert answer["state"] == "SESSION_STATE_SUCCEEDED", answer
    assert http.call("Planner/Act", name=screen, done={})["grade"]["reached"]
    assert [stack.get(session)["steps"] for session in (screen, name)] == [4 + len(looks), 4]
    assert "A first look" in stack.cli("history", name).stdout


def test_a_title_in_latin_1_is_read_as_it_is_shown(stack):
    name = stack.cli("open", "--tools=computer,shell", "--app=xterm").stdout.strip()
    rename = r"xdotool getactivewindow set_window --name $'M\xfcller'"
    assert 'window "Müller"' in stack.cli("act", name, "shell", rename, "observe", "--done").stdout
