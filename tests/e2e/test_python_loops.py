"""Callers' own loops: a model of their own on our desktop, and our model on their own screen."""

import base64
import contextlib
import io
import json
import os
import subprocess
import urllib.request
from types import SimpleNamespace

import pytest
from PIL import Image, ImageGrab

import python_rig
import steadyhand
from product import BIN, PATIENCE, eventually, running
from steadyhand import actions, browser, v1
from steadyhand.tools import AnthropicTools, OpenAIChatTools, OpenAITools
from web_site import CLAUSES, web_site

RED, YELLOW, GREEN, BLUE = "#e6194b", "#ffe119", "#3cb44b", "#4363d8"

SCRIPT = """
conversations:
  - match: Enter the vendor
    turns:
      - calls: [{name: key, input: {text: Escape}}]
      - expect: policy
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#e6194b"}, offset: [60, 0]}}}
          - {name: type, input: {text: Acme Ltd}}
          - screenshot
      - calls:
          - {name: left_click, input: {coordinate: {find: {color: "#ffe119"}}}}
          - screenshot
      - text: The vendor is entered.
      - expect: Post the invoice
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#3cb44b"}}}}
          - screenshot
      - text: It is posted.
  - match: Use the toolset
    turns:
      - calls: [screenshot]
      - calls:
          - {name: left_click, input: {coordinate: {find: {color: "#e6194b"}}}}
          - {name: type, input: {text: hello}}
      - calls:
          - {name: left_click, input: {x: 5, y: 5}}
          - {name: type, input: {text: never}}
      - {expect: [takes no, an earlier computer action], calls: [cursor_position]}
      - {expect: X=, text: Done.}
  - turns: [{calls: [{name: give_up, input: {reason: All black}}]}]
verifications:
  - match: Enter the vendor
    match_screen: {color: "#3cb44b"}
    turns: [{calls: [{name: report_verdict, input: {holds: true, finding: It asks to post.}}]}]
  - match_screen: {color: "#4363d8"}
    turns: [{calls: [{name: report_verdict, input: {holds: true, finding: It says so.}}]}]
  - turns: [{calls: [{name: report_verdict, input: {holds: false, finding: Not yet.}}]}]
"""

# Escape closes each of these windows, and so ends the application.
LEDGER = f"""
set -e
mark() {{ echo "<span background='$1'>   $2   </span>"; }}
yad --form --field="Vendor $(mark '{RED}')" --button="$(mark '{YELLOW}' Next):0" \\
  --separator= --geometry=500x150+300+200
yad --text='Post it?' --button="$(mark '{GREEN}' Post):0" --geometry=300x100+900+600
echo posted
exec yad --text="$(mark '{BLUE}' Posted)"
"""


@pytest.fixture(scope="module")
def rig():
    with python_rig.start(SCRIPT) as started:
        yield started


class OwnScreen:
    """An X display that Steadyhand never touches."""

    def __init__(self, display):
        self._display = display
        self.env = {"PATH": os.environ["PATH"], "DISPLAY": display, "NO_AT_BRIDGE": "1"}

    def await_colour(self, colour):
        def colours():
            return [found for _, found in ImageGrab.grab(xdisplay=self._display).getcolors(1 << 16)]

        eventually(lambda: tuple(bytes.fromhex(colour[1:])) in colours(), colour)

    def grab(self):
        file = io.BytesIO()
        ImageGrab.grab(xdisplay=self._display).save(file, "PNG", compress_level=1)
        return file.getvalue()

    def perform(self, action):
        match action.WhichOneof("kind"):
            case "click":
                point = action.click.target.point
                words = ["mousemove", str(point.x), str(point.y), "click", "1"]
            case "type_text":
                words = ["type", "--", action.type_text.text]
            case "press_keys":
                words = ["key", "+".join(action.press_keys.keys)]
        subprocess.run(["xdotool", *words], env=self.env, check=True, timeout=PATIENCE)


@contextlib.contextmanager
def own_screen():
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-noreset",
        "-screen",
        "0",
        "1600x1000x24",
    ]
    with running(command, stdout=subprocess.PIPE, text=True) as server:
        yield OwnScreen(":" + server.stdout.readline().strip())


def test_a_callers_loop_on_its_own_screen_reaches_two_goals_through_predict(rig, tmp_path):
    before, answers, received = len(rig.stack.model_requests()), [], tmp_path / "received"
    with (
        own_screen() as screen,
        received.open("w") as output,
        running(["sh", "-c", LEDGER], env=screen.env | {"HOME": str(tmp_path)}, stdout=output),
        rig.lossy() as (proxy, client),
        client.predictor(spec={"policy": {"blocked_keys": ["Escape"]}}) as predictor,
    ):
        # What a caller knows of its own application: when the next window is ready.
        windows = iter([RED, RED, GREEN, GREEN, BLUE])
        proxy.lose("Predict")
        for goal, last in [("Enter the vendor", False), ("Post the invoice", True)]:
            while True:
                screen.await_colour(next(windows))
                answers.append(predictor.predict(screen.grab(), goal, last_goal=last))
                if answers[-1].status == v1.PREDICT_STATUS_DONE:
                    break
                for action in answers[-1].actions:
                    screen.perform(action)
        result = predictor.result()

    assert received.read_text() == "Acme Ltd\nposted\n"
    assert (result.verification, result.session.goals_reached) == ("MODEL_VERIFIED", 2)
    (refusal,) = [refusal for answer in answers for refusal in answer.refusals]
    assert "Escape" in refusal
    assert len(proxy.calls["Predict"]) == len(answers) + 1
    # Each of the script's six turns once, and a verification after each goal.
    turns = [request["turn"] for request in rig.stack.model_requests()[before:]]
    assert turns == [1, 2, 3, 4, 1, 5, 6, 1]
    assert sum(answer.usage.cost_micros for answer in answers) == result.session.usage.cost_micros


def test_a_large_screenshot_is_uploaded_and_a_failed_prediction_raises(rig):
    file = io.BytesIO()
    Image.new("RGB", (1600, 1000)).save(file, "PNG", compress_level=0)
    assert file.tell() > 4 << 20
    with rig.client() as client, client.predictor() as predictor:
        asked = predictor.predict(file.getvalue(), "It is blue", verify_only=True)
        assert (asked.status, asked.grade.finding) == (v1.PREDICT_STATUS_CONTINUE, "Not yet.")
        with pytest.raises(steadyhand.SessionFailed, match="All black"):
            predictor.predict(file.getvalue(), "Read it")


@pytest.fixture
def own_model(rig):
    """The address of the caller's own model."""
    command = [BIN / "steadyhand-stand-in-model", "--script", rig.stack.folder / "script.yaml"]
    with running(command, stdout=subprocess.PIPE, text=True) as model:
        yield model.stdout.readline().strip()


def ask_model(url, tools, messages):
    """The stand-in rejects what the Messages API is documented to reject."""
    body = {"model": "claude-sonnet-5-6", "max_tokens": 2000, "tools": tools, "messages": messages}
    headers = {
        "x-api-key": "stand-in-key",
        "anthropic-version": "2023-06-01",
        "content-type": "application/json",
    }
    request = urllib.request.Request(url + "/v1/messages", json.dumps(body).encode(), headers)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request, timeout=PATIENCE) as response:
        return json.load(response)["content"]


def test_anthropics_toolset_clicks_in_the_screens_pixels_and_only_once(rig, own_model):
    logger = rig.logger("--geometry=200x200+800+400", f"--background={RED[1:]}")
    spec = logger.spec({"max_image_size": {"width": 640, "height": 400}})
    with rig.client() as client, client.desktop(spec=spec) as desktop:
        tools = AnthropicTools(desktop, toolset=True)
        messages = [{"role": "user", "content": "Use the toolset"}]
        while results := tools.run(content := ask_model(own_model, tools.schemas, messages)):
            # As after a crash of the caller, which keeps only the session's name.
            again = AnthropicTools(steadyhand.Desktop(client, desktop.name), toolset=True)
            assert again.run(content) == results
            messages += [
                {"role": "assistant", "content": content},
                {"role": "user", "content": results},
            ]
        assert ask_model(own_model, AnthropicTools(desktop).schemas, messages[:1])
    assert content[-1]["text"] == "Done."
    assert logger.typed() == "hello"
    (click,) = logger.lines("button-down")
    x, y = map(int, click.split()[1:3])
    assert 850 < x < 950 and 450 < y < 570
    assert messages[-1]["content"][0]["content"][0]["text"] == f"X={x // 2}, Y={y // 2}"


def size_of(url):
    return Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/png;base64,")))).size


def test_function_tools_carry_the_screenshot_and_answer_bad_input_with_an_error(rig):
    logger = rig.logger()
    spec = logger.spec(
        tools={"enabled": ["TOOL_COMPUTER", "TOOL_SHELL"]}, policy={"blocked_keys": ["Escape"]}
    )
    with rig.client() as client, client.desktop(spec=spec) as desktop:
        responses, chat = OpenAITools(desktop), OpenAIChatTools(desktop)
        assert [schema["name"] for schema in responses.schemas] == ["computer", "bash"]

        def call(id, arguments, name="computer"):
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            item = SimpleNamespace(type="function_call", call_id=id, name=name, arguments=text)
            return [result["output"] for result in responses.run([{"type": "reasoning"}, item])]

        assert call("0", {}, "a_tool_of_the_callers") == []
        ((_, image),) = call("1", {"action": "type", "text": "a", "coordinate": None})
        assert size_of(image["image_url"]) == (1280, 800)
        ((printed,),) = call("2", {"command": "echo hi; false"}, "bash")
        assert printed["text"].split() == ["hi", "Exit", "status:", "1"]
        for number, (arguments, cause) in enumerate(
            [
                ('{"action": ', "not JSON"),
                ("[]", "must be an object"),
                ({"action": "teleport"}, "no action 'teleport'"),
                ({"action": "left_click", "coordinate": [1280, 0]}, "1280x800"),
                ({"action": "left_click", "coordinate": [True, "1"]}, "coordinate must be"),
                ({"action": "wait", "duration": float("nan")}, "duration must be"),
                ({"action": "type", "text": "\ud83d"}, "Not executed"),
                ({"action": "type", "text": "{{secret:none}}"}, "none"),
                ({"action": "key", "text": "NoSuchKey"}, "NoSuchKey"),
                ({"action": "key", "text": "esc"}, "policy"),
            ]
        ):
            ((error,),) = call(f"bad-{number}", arguments)
            assert error["text"].startswith("Error: ") and cause in error["text"]
        assert "the same id" in call("1", {"action": "type", "text": "b"})[0][0]["text"]

        inputs = [
            {
                "action": "scroll",
                "coordinate": [9, 9],
                "scroll_direction": "up",
                "scroll_amount": 2,
            },
            {"action": "left_click_drag", "start_coordinate": [20, 20], "coordinate": [90, 70]},
            {"action": "zoom", "region": [0, 0, 1280, 400]},
            {"action": "right_click", "text": "ctrl"},
        ]
        *answers, pictures = chat.run(
            {"id": f"chat-{id}", "function": {"name": "computer", "arguments": json.dumps(input)}}
            for id, input in enumerate(inputs)
        )
        assert [answer["tool_call_id"] for answer in answers] == [f"chat-{id}" for id in range(4)]
        sizes = [size_of(part["image_url"]["url"]) for part in pictures["content"]]
        assert sizes == [(1280, 400), (1280, 800)]
    assert logger.typed() == "a"
    assert logger.lines("button-down") == ["4 9 9 -", "4 9 9 -", "1 20 20 -", "3 90 70 ctrl"]


def test_a_page_is_worked_on_read_whole_and_observed_as_a_picture(rig):
    with web_site() as site, rig.client() as client:
        tools = {"enabled": ["TOOL_COMPUTER", "TOOL_BROWSER"]}
        with client.desktop(spec={"tools": tools, "browser": {"base_url": site.origin}}) as desktop:
            step = desktop.act(
                browser.goto("/orders"),
                browser.fill("#order", "10"),
                browser.click("#order"),
                browser.type_text("42"),
                browser.click("role=button[name=Refund]"),
                browser.accept_dialog(),
            )
            assert site.refunds() == ["1042"] and step.results[-1].browser.title == "Orders"
            opened = desktop.act(browser.click("text=Terms")).results[0].browser.opened_tabs
            desktop.act(browser.switch_tab(opened[0]))
            assert [line for line in desktop.page_text().splitlines() if line] == CLAUSES
            desktop.act(actions.write_clipboard("Žluť"))
            assert desktop.clipboard() == "Žluť"

        with client.predictor() as predictor:
            seen = predictor.observe(step.image, words=True, grid=(2, 2))
            (word,) = [word for word in seen.words if word.text == "Refunded"]
            assert "Refunded" in seen.grid.cells[0].text
            target = actions.text("Refunded", scene=seen.scene)
            point = predictor.preview(actions.click(target)).resolved[0].click.target.point
            assert 0 < point.x - word.bounds.x < word.bounds.width
