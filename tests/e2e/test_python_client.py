"""The Python client against the real stack, judged by what the application received."""

import contextlib
import json
import os
import pickle
import random
import signal
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import grpc
import pytest

import python_rig
import steadyhand
from lossy_proxy import LossyProxy
from product import eventually
from steadyhand import v1
from steadyhand.actions import click, press, shell, type_text
from steadyhand.tools import OpenAITools

SCRIPT = """
conversations:
  - match: Give up
    turns: [{calls: [{name: give_up, input: {reason: No such vendor}}]}]
  - match: Post it
    turns: [{calls: [{name: key, input: {text: Return}}]}, {text: Posted.}]
  - match: Ask around
    turns:
      - calls: [{name: ask_question, input: {question: Which vendor}}]
      - {expect: Acme, calls: [{name: look_up, input: {vendor: Nobody}}]}
      - {expect: KeyError, calls: [{name: look_up, input: {vendor: Acme}}]}
      - {expect: '{"number": 4711}', calls: [{name: key, input: {text: Return}}]}
      - calls: [{name: type, input: {text: "4711"}}, {name: key, input: {text: Return}}]
      - calls: [{name: submit_result, input: {voucher: V-9}}]
      - text: Booked.
  - match: Read the balances
    turns: [{calls: [{name: balances, input: {}}]}, {expect: "2026, 3, 31", text: "17."}]
  - turns: [{text: Done.}]
"""
CONFIG = "tenants: {small: {max_queued: 1}}\n"
APPROVAL = {"approvals": [{"name": "Posting", "keys": ["Return"]}]}
POSTING = {"task": "Post it", "commits": True, "checks": [{"file": {"path": "receipt"}}]}
PNG = b"\x89PNG"


@pytest.fixture(scope="module")
def rig():
    with python_rig.start(SCRIPT, CONFIG) as started:
        yield started


@pytest.fixture
def client(rig):
    with rig.client() as made:
        yield made


@pytest.fixture
def labels():
    return {"test": uuid.uuid4().hex}


@pytest.fixture
def interrupt():
    # A shell starts its background jobs with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, before)


def test_run_answers_questions_tools_and_approvals_once_though_replies_are_lost(rig):
    logger, asked, approvals, events = rig.logger(), [], [], []

    def look_up(vendor):
        """Finds a vendor's number."""
        asked.append(vendor)
        return {"number": {"Acme": 4711}[vendor]}

    def approve_the_second(wait):
        approvals.append(wait.actions[-1].press_keys.keys[0])
        return len(approvals) == 2

    with rig.lossy() as (proxy, client):
        for method in ["UploadFile", "CreateSession", "Respond", "Respond", "GetSession"]:
            proxy.lose(method)
        for _ in range(3):
            proxy.lose("WatchSession", after=4)
        result = client.run(
            {"task": "Ask around", "checks": [{"question": "Is it booked?"}]},
            spec=logger.spec(
                policy=APPROVAL,
                result_schema='{"type": "object", "required": ["voucher"]}',
                outputs=[{"path": "ledger"}],
            ),
            inputs={"ledger": b"\0ledger"},
            tools=[steadyhand.CallerTool(look_up, {"type": "object"})],
            on_question=lambda question: {"Which vendor": "Acme"}[question],
            on_approval=approve_the_second,
            on_wait=lambda wait: wait.kind == v1.WAIT_KIND_CHECK,
            on_event=events.append,
        )
        assert result.output("ledger") == b"\0ledger"
        history = list(steadyhand.Session(client, result.name).history())
    assert logger.typed() == "4711\n"
    assert (asked, approvals) == (["Nobody", "Acme"], ["Return", "Return"])
    assert (result.message, result.verification) == ("Booked.", "CHECKED")
    assert result.value == {"voucher": "V-9"}
    assert [event.sequence for event in events] == list(range(1, result.session.last_sequence + 1))
    assert events == history


def test_a_tools_result_reaches_the_model_though_json_has_no_form_for_it(client):
    def balances():
        return {date(2026, 3, 31): 17}

    assert client.run("Read the balances", tools=[steadyhand.CallerTool(balances)]).message == "17."


def test_a_failure_raises_and_doubt_is_not_a_failure(rig, client):
    with pytest.raises(steadyhand.SessionFailed, match="GAVE_UP.*No such vendor") as failed:
        client.run("Give up")
    assert pickle.loads(pickle.dumps(failed.value)).safe_to_repeat

    logger = rig.logger()
    with pytest.raises(steadyhand.CommitInDoubt) as doubt:
        client.run(POSTING, spec=logger.spec(waits={"timeout": "0.05s"}))
    assert not isinstance(doubt.value, steadyhand.SessionFailed)
    assert not doubt.value.safe_to_repeat
    assert logger.typed() == "\n"


@pytest.mark.parametrize(
    ("answer", "error"), [("no", steadyhand.InvalidArgument), (1, TypeError)], ids=str
)
def test_only_true_approves_and_a_broken_handler_cancels(rig, client, labels, answer, error):
    logger = rig.logger()
    spec = logger.spec(policy=APPROVAL, labels=labels)
    with pytest.raises(error):
        client.run("Post it", spec=spec, on_approval=lambda wait: answer)
    assert [each.state for each in client.sessions(labels=labels)] == [v1.SESSION_STATE_CANCELLED]
    assert logger.typed() == ""


def test_run_joins_the_session_of_its_request_id(client):
    session = client.start("Rest", request_id="job-1")
    assert client.run("Rest", request_id="job-1").name == session.name
    assert client.look_up("job-1").create_session.name == session.name
    with pytest.raises(steadyhand.AlreadyExists) as reused:
        client.run("Something else", request_id="job-1")
    assert (reused.value.reason, reused.value.request_id) == ("REQUEST_ID_REUSED", "job-1")
    assert list(session.history(follow=True)) == list(session.watch())


@pytest.mark.parametrize("lost", ["WatchSession", "Respond", "WaitSession", "CancelSession"])
def test_any_error_of_run_has_the_id_that_joins_its_session(rig, client, labels, lost):
    given = {"spec": {"labels": labels, "policy": APPROVAL}, "on_approval": lambda wait: True}
    with rig.lossy(retry_for=0) as (proxy, hasty), pytest.raises(steadyhand.Unavailable) as broken:
        proxy.lose(lost)
        hasty.run("Post it", **given)
    request_id = pickle.loads(pickle.dumps(broken.value)).request_id
    joined = client.run("Post it", request_id=request_id, **given)
    assert [each.name for each in client.sessions(labels=labels)] == [joined.name]


def test_a_picture_that_cannot_be_fetched_costs_no_second_click(rig):
    logger, env = rig.logger(), rig.stack.env

    def without_picture(desktop):
        """As the planner answers when the picture is too large."""

        def send(*arguments, send=desktop._send):
            response = send(*arguments)
            response.ClearField("image")
            return response

        desktop._send = send
        return desktop

    with (
        LossyProxy(env["STEADYHAND_RECORDER"]) as proxy,
        rig.client(recorder=proxy.address, retry_for=0) as client,
        steadyhand.Client(
            env["STEADYHAND_PLANNER"], "", api_key=env["STEADYHAND_API_KEY"], ca=""
        ) as planner_only,
        client.desktop(spec=logger.spec()) as desktop,
    ):
        proxy.lose("GetBlob")
        with pytest.raises(steadyhand.Unavailable) as broken:
            without_picture(desktop).act(click((30, 40)))
        again = {"request_id": broken.value.request_id}
        assert desktop.act(click((30, 40)), **again).image.startswith(PNG)
        blind = without_picture(steadyhand.Desktop(planner_only, desktop.name))
        assert blind.act(click((30, 40)), **again).image == b""
        with pytest.raises(ValueError, match="STEADYHAND_RECORDER"):
            blind.screenshot()
    assert logger.lines("button-down") == ["1 30 40 -"]


def test_tools_wait_for_a_desktop_no_longer_than_their_timeout(client, labels):
    client.pause_queue(labels=labels)
    with client.desktop(spec={"labels": labels}) as desktop, pytest.raises(steadyhand.TimedOut):
        OpenAITools(desktop, timeout=0.2)
    client.resume_queue(labels=labels)


def test_a_desktop_types_once_through_a_lost_reply_and_a_killed_planner(rig):
    logger, slow = rig.logger("--key-delay-ms=20"), "x" * 50
    spec = logger.spec(tools={"enabled": ["TOOL_COMPUTER", "TOOL_SHELL"]})
    checks = [{"file": {"path": "out", "content": {"equals": "hi"}}}]
    with rig.lossy() as (proxy, client), ThreadPoolExecutor() as threads:
        with client.desktop(spec=spec) as desktop:
            watched = threads.submit(list, desktop.watch())
            proxy.lose("Act")
            assert desktop.act(click((30, 40)), type_text("é")).image.startswith(PNG)
            typing = threads.submit(desktop.act, type_text(slow))
            eventually(lambda: len(logger.typed()) > 1)
            rig.stack.kill("planner-0")
            typing.result()

            with pytest.raises(steadyhand.ActionFailed, match="9999") as failed:
                desktop.act(press("ctrl++"), click((9999, 0)), type_text("never"))
            assert failed.value.index == 1
            with pytest.raises(steadyhand.GoalNotReached):
                desktop.done(checks=checks)
            assert desktop.act(shell("echo hi | tee out")).results[0].output == b"hi\n"
            assert desktop.done("Filed.", checks=checks).verification == v1.VERIFICATION_CHECKED
        assert desktop.result().verification == "CHECKED"
        assert watched.result() == list(desktop.history())
    assert logger.typed() == "é" + slow
    assert logger.lines("button-down") == ["1 30 40 -"]
    assert any(line.startswith("plus ctrl") for line in logger.lines("key-down"))


@pytest.mark.parametrize(
    "way", ["plain", "exception", "interrupt", "interrupted create", "gave up"]
)
def test_leaving_a_desktop_cancels_it_and_never_claims_success(rig, labels, interrupt, way):
    error = {"plain": None, "exception": ZeroDivisionError, "gave up": steadyhand.Unavailable}.get(
        way, KeyboardInterrupt
    )
    with rig.lossy(retry_for=0 if way == "gave up" else 60) as (proxy, client):
        if way == "interrupted create":
            proxy.lose("CreateSession", then=interrupt)
        elif way == "gave up":
            proxy.lose("CreateSession")
        with (
            pytest.raises(error) if error else contextlib.nullcontext(),
            client.desktop(spec={"labels": labels}) as desktop,
        ):
            assert way in ("plain", "exception", "interrupt")
            if way == "exception":
                raise ZeroDivisionError
            if way == "interrupt":
                proxy.lose("Act", then=interrupt)
                desktop.screenshot()
        (session,) = client.sessions(labels=labels)
        with pytest.raises(steadyhand.SessionCancelled):
            steadyhand.Session(client, session.name).result()
        eventually(lambda: all(member.session == "" for member in client.pools()[0].executors))


def test_leaving_in_the_middle_of_a_commit_raises(client):
    with pytest.raises(steadyhand.CommitInDoubt), client.desktop(POSTING) as desktop:
        desktop.act(press("Return"))


def test_a_person_watches_the_screen_and_takes_the_controls(rig, client):
    logger = rig.logger()
    with client.desktop(spec=logger.spec()) as desktop:
        desktop.screenshot()
        frames = desktop.watch_screen()
        before = next(frames).image
        assert desktop.take_controls().controller == client.caller().owner
        desktop.send_input(type_text("mine"))
        assert before.startswith(PNG) and any(frame.image != before for frame in frames)
        desktop.return_controls("I signed in")
        assert "I signed in" in desktop.act(steadyhand.actions.screenshot()).message
        with pytest.raises(TimeoutError) as late:
            desktop.result(timeout=0.01)
        assert isinstance(late.value, steadyhand.Error)
    # It ends with the session.
    list(frames)
    assert logger.typed() == "mine"


def test_an_interrupt_cancels_a_run_whose_creation_got_no_answer(rig, labels, interrupt):
    with rig.lossy() as (proxy, client):
        proxy.lose("CreateSession", then=interrupt)
        with pytest.raises(KeyboardInterrupt):
            client.run("Post it", spec={"labels": labels, "policy": APPROVAL})
        (session,) = client.sessions(labels=labels)
        assert steadyhand.Session(client, session.name).wait().state == v1.SESSION_STATE_CANCELLED


def test_a_call_outlasts_its_attempts_and_can_be_repeated_after_its_timeout(rig, monkeypatch):
    logger = rig.logger()
    with (
        ThreadPoolExecutor() as threads,
        rig.lossy(retry_for=0) as (proxy, client),
        client.desktop(spec=logger.spec(policy=APPROVAL)) as desktop,
    ):
        with pytest.raises(steadyhand.Unavailable) as late:
            desktop.act(press("Return"), timeout=0.3)
        with monkeypatch.context() as hurry:
            hurry.setattr("steadyhand._channel._ATTEMPT_TIME", 0.1)
            hurry.setattr("steadyhand._channel._WAITING_ATTEMPT_TIME", 0.5)
            repeat = threads.submit(desktop.act, press("Return"), request_id=late.value.request_id)
            eventually(lambda: len(proxy.calls["Act"]) > 3 or repeat.done())
            (wait,) = eventually(
                lambda: json.loads(rig.stack.cli("get", desktop.name, "--json").stdout).get("waits")
            )
            rig.stack.cli("respond", desktop.name, wait["id"], "--yes")
            repeat.result()
    assert logger.typed() == "\n"


def test_a_failed_session_keeps_the_hold_that_was_asked_for(client):
    spec = {"desktop": {"hold_after_failure": "60s"}, "verification": {"max_retries": 0}}
    with pytest.raises(steadyhand.GoalNotReached), client.desktop(spec=spec) as desktop:
        desktop.done(checks=POSTING["checks"])
    (wait,) = desktop.wait(waits_after=0).waits
    desktop.respond(wait.id, True)
    with pytest.raises(steadyhand.SessionFailed, match="VERIFICATION_FAILED"):
        desktop.result()


def test_a_full_queue_is_tried_again_after_the_planners_delay(rig, client, labels):
    made = client.create_key(
        "robot", [v1.ROLE_RUN, v1.ROLE_READ], tenant="small", ttl=timedelta(days=1)
    )
    assert [key.name for key in client.keys(tenant="small")] == [made.key.name]
    with rig.lossy(api_key=made.secret) as (proxy, small), ThreadPoolExecutor() as threads:
        small.pause_queue(labels=labels, reason="Month end")
        assert [brake.reason for brake in small.brakes()] == ["Month end"]
        first = small.start("Rest", spec={"labels": labels})
        first.send_message("Take your time")
        with (
            rig.client(api_key=made.secret, retry_for=1) as hasty,
            pytest.raises(steadyhand.ResourceExhausted, match="QUEUE_FULL") as full,
        ):
            hasty.start("Rest")
        proxy.calls.clear()
        second = threads.submit(small.start, "Rest", spec={"labels": labels})
        eventually(lambda: proxy.refusals)
        assert small.cancel_sessions(labels=labels) == 1
        second.result().cancel()
        assert proxy.calls["CreateSession"][1] - proxy.calls["CreateSession"][0] >= (
            full.value.retry_after
        )
        assert not small.resume_queue(labels=labels).paused
        with pytest.raises(steadyhand.PermissionDenied, match="ROLE_MISSING"):
            small.revoke_key(made.key.name)
    assert client.revoke_key(made.key.name).HasField("revoke_time")


def test_large_files_survive_a_broken_stream(rig, tmp_path):
    data = random.randbytes(5 << 20)
    (tmp_path / "file").write_bytes(data)
    with (
        LossyProxy(rig.stack.env["STEADYHAND_RECORDER"]) as proxy,
        rig.client(recorder=proxy.address) as client,
    ):
        proxy.lose("GetBlob", after=2)
        assert client.download(client.upload(tmp_path / "file")) == data
        proxy.lose("CreateKey")
        with pytest.raises(steadyhand.Error, match="keys/.*revoke it"):
            client.create_key("robot", [v1.ROLE_READ])


def test_tls_trusts_only_the_given_authority(rig, tmp_path):
    for name in ["ours", "other"]:
        subprocess.run(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=planner"
            f" -addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem".split(),
            cwd=tmp_path,
            check=True,
        )
    pair = (tmp_path / "ours.key").read_bytes(), (tmp_path / "ours.pem").read_bytes()
    planner = rig.stack.env["STEADYHAND_PLANNER"]
    with LossyProxy(planner, grpc.ssl_server_credentials([pair])) as proxy:
        with (
            rig.client(proxy.address, ca=tmp_path / "other.pem", retry_for=0) as client,
            pytest.raises(steadyhand.Unavailable),
        ):
            client.caller()
        assert not proxy.calls
        windows = tmp_path / "windows.pem"
        windows.write_text(pair[1].decode(), encoding="utf-16")
        with pytest.raises(ValueError, match="is in UTF-16"):
            rig.client(proxy.address, ca=windows).caller()
        windows.write_text(pair[1].decode(), encoding="utf-8-sig", newline="\r\n")
        with rig.client(proxy.address, ca=windows) as client:
            assert client.caller().tenant == "default"


def test_mistakes_get_errors_that_name_them(rig, client):
    with pytest.raises(ValueError, match="max_step"):
        client.run("Rest", spec={"limits": {"max_step": 1}})
    with pytest.raises(ValueError, match="request_id is empty"):
        client.run("Rest", request_id="")
    with pytest.raises(TypeError, match="on_aproval"):
        client.run("Rest", on_aproval=print)
    with pytest.raises(TypeError, match="Path"):
        client.run("Rest", inputs={"in.csv": "march.csv"})
    with pytest.raises(ValueError, match="MODE_AUTONOMOUS"):
        client.run("Rest", spec={"mode": "MODE_DIRECT"})
    with pytest.raises(steadyhand.InvalidArgument, match="goal"):
        client.run()
    with pytest.raises(steadyhand.NotFound, match="SESSION_NOT_FOUND"):
        next(steadyhand.Session(client, "0" * 16).watch())
    with pytest.raises(ValueError, match="STEADYHAND_PLANNER"):
        steadyhand.Client("", "").run("Rest")
    with pytest.raises(ValueError, match="HOST:PORT"):
        steadyhand.Client("http://127.0.0.1:1")
    with rig.client(api_key="wrong") as stranger, pytest.raises(steadyhand.Unauthenticated):
        stranger.pools()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with (
            rig.client(address, retry_for=0.2) as lost,
            pytest.raises(steadyhand.Unavailable, match=address),
        ):
            lost.pools()
        with rig.client(f"{address},{rig.stack.env['STEADYHAND_PLANNER']}") as either:
            assert either.pools()[0].name == "default"
