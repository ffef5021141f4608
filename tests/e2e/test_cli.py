"""The commands that drive a session, judged by what the application received."""

import json
import re
import signal
import subprocess

import pytest

import product
from logged_app import EntryApp, LoggedApp, look_until, png_size, shared_folder
from product import PATIENCE, eventually
from web_site import web_site

SCRIPT = """
conversations:
  - match: Click the square
    turns:
      - calls: [{name: key, input: {text: Escape}}]
      - text: I click it.
        calls: [{name: left_click, input: {coordinate: [30, 40]}}, {name: type, input: {text: hi}}]
      - {expect: it has gone, text: Clicked.}
  - match: Give up
    turns: [{calls: [{name: give_up, input: {reason: Locked}}]}]
  - turns: [{text: Done.}]
verifications:
  - match: on fire
    turns: [{calls: [{name: report_verdict, input: {holds: false, finding: It is calm.}}]}]
"""
CONFIG = "policy: {blocked_keys: Escape, approvals: {name: Posting, keys: F9}}"
QUICK = "desktop: {settle: {first_change: 30ms, quiet: 10ms}}"


@pytest.fixture(scope="module")
def shared():
    with shared_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def running_stack(shared):
    with product.start(SCRIPT, CONFIG, ["--share", shared, "--screen=1024x768"]) as stack:
        yield stack


@pytest.fixture
def stack(running_stack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield running_stack
    running_stack.cli("cancel", "--pool=default")


def open_session(stack, app, *flags, spec=QUICK):
    return stack.cli("open", "--app", app.command, "-f", "-", *flags, input=spec).stdout.strip()


def in_background(stack, *arguments):
    return product.running(
        [product.BIN / "steadyhand", *arguments],
        env=stack.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_typed_actions_arrive_exactly_and_checks_grade_the_end(stack, shared, tmp_path):
    app = LoggedApp(shared)
    session = open_session(stack, app, "--tools=computer,shell")
    stack.cli("act", session, "--screenshot", "before.png")
    assert png_size((tmp_path / "before.png").read_bytes()) == (1024, 768)

    words = "ctrl+click 300,200 right-click 310,210 drag 400,400 500,450 scroll 320,220 up 2"
    texts = ["[a,b]", "screenshot", "--é x"]
    typing = [word for text in texts for word in ("type", text)]
    flags = ["--seen=before.png", "--note=Fill in"]
    stack.cli("act", session, *flags, "--", *words.split(), *typing, "{type_text: {text: '!'}}")
    stack.cli("act", session, "-f", "-", "key", "Return", input="actions: {type_text: {text: y}}")
    assert app.typed() == "[a,b]screenshot--é x!y\n"
    assert app.inputs("button-down") == [
        "button-down 1 300 200 ctrl",
        "button-down 3 310 210 -",
        "button-down 1 400 400 -",
        *["button-down 4 320 220 -"] * 2,
    ]
    assert "button-up 1 500 450" in app.inputs("button-up")

    stack.cli("screenshot", session, "live.png")
    assert png_size((tmp_path / "live.png").read_bytes()) == (1024, 768)
    stack.cli("act", session, "zoom", "0,0", "100x50")

    done = ["--done", "--summary=Filed", "--check-file=out=42", "--check-command=test -s ~/out"]
    assert "not reached" in stack.cli("act", session, *done, status=1).stdout
    last = stack.cli("act", session, "shell", "echo 42 | tee out", *done).stdout
    assert "> 42\n" in last and "succeeded (checked)" in last
    assert "has ended" in stack.cli("act", session, "key", "a", status=2).stderr

    assert "last recorded" in stack.cli("screenshot", session, "last.png").stderr
    assert png_size((tmp_path / "last.png").read_bytes()) == (1024, 768)
    story = stack.cli("watch", session).stdout
    assert re.search(r"Step 2, by \S+\n  \| Fill in\n  done .* click \(300, 200\) with ctrl", story)
    assert "Mode:    direct" in story and "Model:" not in story


def test_exit_codes_tell_refusal_from_doubt_and_a_repeat_acts_once(stack, shared):
    app = LoggedApp(shared)
    session = open_session(stack, app)
    stack.cli("act", session, "type", "x", "key", "esc", status=4)
    words = ["type", "a", "click", "9999,0", "type", "x"]
    halted = stack.cli("act", session, *words, "--json", status=4)
    outcomes = [result["outcome"] for result in json.loads(halted.stdout)["results"]]
    assert outcomes == ["OUTCOME_DONE", "OUTCOME_REFUSED", "OUTCOME_SKIPPED"]

    posting = ["act", session, "type", "b", "key", "F9"]
    with in_background(stack, *posting) as act:
        assert "Waiting for an approval" in act.stderr.readline()
        act.send_signal(signal.SIGINT)
        assert act.wait(PATIENCE) == 5
        request_id = re.search(r"--request-id (\S+)", act.stderr.read())[1]
    stack.cli(*posting, "--request-id", request_id, "--timeout=200ms", status=5)
    stack.cli("respond", session, stack.get(session)["waits"][0]["id"], "--yes")
    for _ in range(2):
        stack.cli(*posting, "--request-id", request_id)
    assert app.typed() == "ab"
    assert len(app.inputs("key-down F9")) == 1


def test_a_call_outlives_its_planner_and_a_lost_desktop_is_doubt(stack, shared):
    app = LoggedApp(shared, "--key-delay-ms=20")
    session = open_session(stack, app)
    with in_background(stack, "act", session, "type", "x" * 40) as act:
        eventually(app.typed)
        stack.kill("planner-0")
        assert act.wait(PATIENCE) == 0, act.stderr.read()
    assert app.typed() == "x" * 40

    with in_background(stack, "act", session, "type", "y" * 5000) as act:
        eventually(lambda: "y" in app.typed())
        stack.kill("executor-0")
        assert act.wait(PATIENCE) == 5
        assert "unknown" in act.stdout.read()


def test_a_person_takes_over_a_held_desktop_and_their_typing_is_masked(stack, shared, tmp_path):
    app = LoggedApp(shared)
    (tmp_path / "held.yaml").write_text("desktop: {hold_after_failure: 1h}")
    with in_background(stack, "run", "Give up", "-f", "held.yaml", "--app", app.command) as run:
        waiting = eventually(lambda: stack.cli("sessions", "--state=waiting", "--json").stdout)
        session = json.loads(waiting)["name"]
        stack.cli("controls", "input", session, "type", "x", status=2)
        stack.cli("controls", "take", session)
        assert "has the controls" in stack.cli("get", session).stdout
        echo = stack.cli("controls", "input", session, "click", "50,60", "type", "marmot").stdout
        stack.cli("controls", "return", session, "--note", "It is locked")
        stack.cli("respond", session, json.loads(waiting)["waits"][0]["id"], "--yes")
        story = run.communicate(timeout=PATIENCE)[0]
        assert run.returncode == 1
    assert app.typed() == "marmot"
    assert app.inputs("button-down") == ["button-down 1 50 60 -"]
    assert "marmot" not in story + echo
    for words in [
        "Waiting for a person to look at the desktop",
        "A call was turned away",
        "took the controls",
        "Input by",
        "type 6 characters (masked)",
        "handed the controls back\n  | It is locked",
    ]:
        assert words in story


def test_predict_says_what_to_do_on_the_callers_screen(stack, shared, tmp_path):
    stack.cli("act", open_session(stack, LoggedApp(shared)), "--screenshot=screen.png", "--done")
    session = stack.cli("open", "--predict").stdout.strip()
    first = ["predict", session, "screen.png", "Click the square", "--request-id=first"]
    shown = stack.cli(*first).stdout
    assert '  1. click (30, 40)\n  2. type "hi"\n' in shown and "Refused: " in shown
    calls = len(stack.model_requests())
    assert json.loads(stack.cli(*first, "--json").stdout)["status"] == "PREDICT_STATUS_CONTINUE"
    assert len(stack.model_requests()) == calls

    # Too large to go in the request itself.
    (tmp_path / "large.png").write_bytes((tmp_path / "screen.png").read_bytes() + bytes(5 << 20))
    failed = ["--failed=2", "--failure=it has gone"]
    assert "Status:  done" in stack.cli("predict", session, "large.png", *failed).stdout
    asked = stack.cli("predict", session, "screen.png", "It is on fire", "--verify-only", status=1)
    assert "It is calm." in asked.stdout
    stack.cli("screenshot", session, "sent.png")
    assert png_size((tmp_path / "sent.png").read_bytes()) == (1024, 768)
    story = stack.cli("history", session).stdout
    assert "sends a 1024x768 screenshot\n  | Click the square" in story
    assert re.search(r'failed +type "hi"', story)
    stack.cli("cancel", session)


def test_an_idle_session_ends_and_filters_find_it(stack):
    key = stack.cli("keys", "create", "--owner=robot", "--roles=run,read").stdout.strip()
    robot = stack.with_key(key)
    session = robot.cli("open", "--idle=100ms").stdout.strip()
    assert "failed (idle)" in stack.cli("watch", session, status=1).stdout
    stack.cli("cancel", stack.cli("open").stdout.strip())
    listed = stack.cli("sessions", "--creator=robot", "--state=failed,running", "--json").stdout
    assert [json.loads(line)["name"] for line in listed.splitlines()] == [session]
    assert stack.cli("sessions", "--creator=robot", "--state=succeeded").stdout == "No sessions.\n"
    findings = stack.cli("doctor", "--json").stdout.splitlines()
    assert "ok" in [json.loads(line)["verdict"] for line in findings]


def test_the_skills_commands_work(stack, tmp_path):
    skill = (product.ROOT / "skills" / "steadyhand" / "SKILL.md").read_text()
    assert skill.startswith("---\nname: steadyhand\ndescription: ")
    commands = "".join(re.findall(r"```sh\n(.*?)```", skill, re.DOTALL))
    done = subprocess.run(
        ["bash", "-eu", "-c", commands],
        env=stack.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "succeeded (checked)" in done.stdout
    result = json.loads((tmp_path / "result.json").read_text())["result"]
    assert result["verification"] == "VERIFICATION_MODEL_VERIFIED"
    assert png_size((tmp_path / "last.png").read_bytes()) == (1024, 768)


def test_an_id_that_another_call_has_used_is_in_doubt(stack):
    session = stack.cli("open").stdout.strip()
    stack.cli("act", session, "--request-id", session, "move", "1,1")
    other = stack.cli("act", session, "--request-id", session, "move", "2,2", status=5)
    assert "may have taken effect" in other.stderr


def test_words_cells_and_the_clipboard_work_on_a_desktop_and_on_its_picture(
    stack, shared, tmp_path
):
    app = EntryApp(shared)
    session = open_session(stack, app, spec="{}")
    seen = look_until(stack, session, ": Archive", "--screenshot=plain.png")[-1]
    assert 'window "Filing"' in seen and "Saved:   plain.png, 1024x768" in seen
    place = re.search(
        r"= click (\(.*\))", stack.cli("act", session, "preview", "click", "text=Archive").stdout
    )[1]
    assert app.log.read_text() == ""

    scene = re.search(r"> scene (\S+)", seen)[1]
    pasted = stack.cli("act", session, "paste-text", "Žluť 42", "clipboard").stdout
    assert "> Žluť 42" in pasted
    stack.cli("act", session, "click", "text=Archive")
    assert app.archived() == "Žluť 42\n"
    stack.cli("act", session, "--scene", scene, "click", "text=Archive", status=4)

    own = stack.cli("open", "--predict").stdout.strip()
    grid = ["observe", "grid", "2x4", "--screenshot=grid.png"]
    assert "cells A1 to D2" in stack.cli("act", own, "--own-screen=plain.png", *grid).stdout
    assert (tmp_path / "grid.png").read_bytes() != (tmp_path / "plain.png").read_bytes()
    found = stack.cli("act", own, "preview", "click", "text=Archive", "move", "cell=B2").stdout
    assert f"= click {place}" in found and "= move to (384, 576)" in found
    stack.cli("cancel", own)


def test_the_browser_is_driven_by_short_words(stack, tmp_path):
    with web_site() as site:
        flags = ["--base-url", site.origin, "--entry-url=/orders", "--viewport=700x500"]
        session = stack.cli("open", *flags).stdout.strip()

        def browse(*words, status=0):
            return stack.cli("act", session, "browser", *words, status=status).stdout

        ref = re.search(r"Refund.*\[(ref_\d+)\]", browse("interactive"))[1]
        asked = browse("fill", "#order", "1042", "click", ref)
        assert f'"Orders" {site.origin}/orders' in asked and 'dialog (confirm): "Sure?"' in asked
        assert "> Refunded 1042" in browse("accept", "text", "in", "#news", "--screenshot=p.png")
        assert site.refunds() == ["1042"]
        assert png_size((tmp_path / "p.png").read_bytes()) == (700, 500)

        offset = re.search(r"read on from (\d+)", browse("goto", "/terms", "text"))[1]
        rest = browse("text", "from", offset)
        assert "Clause 0:" not in rest and "Clause 700:" in rest
        assert "(HTTP 404)" in browse("goto", "/gone")
        browse("script", "1", status=2)
    assert "browser: accept the dialog" in stack.cli("history", session).stdout
    assert "browser" in stack.cli("pools").stdout
