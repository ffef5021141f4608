"""Server-sent events, and the room that streams and calls leave each other."""

import contextlib
import json
import signal
import socket
from datetime import datetime
from pathlib import Path

import pytest

from product import PATIENCE, eventually

from .helpers import CALLER, metric, new_key, replica, with_jar


def test_a_stream_is_resumed_past_a_killed_planner_without_gap_or_repeat(stack, api, direct):
    path = f"/v1/Planner/WatchSession?name={direct}"
    with api.open(path) as stream:
        events = stream.events()
        seen = [next(events), next(events)]
        stack.kill("planner-0")
        *more, failure = events
    assert failure["event"] == "failure" and failure["data"]["error"]["status"] == "UNAVAILABLE"
    seen += more

    eventually(lambda: api.post("/v1/Planner/CancelSession", {"name": direct}).status == 200)
    with api.open(path, headers={"Last-Event-ID": seen[-1]["id"]}) as stream:
        *rest, end = stream.events()
    assert end["event"] == "end" and "sessionEnded" in rest[-1]["data"]["event"]
    record = api.call("Recorder/ListEvents", session=direct)["events"]
    assert [(each["id"], each["data"]) for each in seen + rest] == [
        (event["sequence"], {"event": event}) for event in record
    ]

    follow = f"/v1/Recorder/FollowEvents?session={direct}&afterSequence=1"
    with api.open(follow, headers={"Last-Event-ID": 3}) as stream:
        assert [each.get("id") for each in stream.events()] == [
            *(event["sequence"] for event in record[3:]),
            None,
        ]


def test_the_first_call_after_a_restart_is_not_sent_to_the_dead_planner(stack, api):
    eventually(lambda: api.ask(CALLER).status == 200)
    dead = stack.pid("planner-0")
    stack.kill("planner-0")
    eventually(lambda: not Path(f"/proc/{dead}").exists(), "its end")
    stack.cli("pools")
    assert api.ask(CALLER).status == 200


def test_a_stream_that_cannot_start_has_an_http_status(api):
    # On a busy machine the refusal can come after the head, as a failure event.
    path = "/v1/Planner/WatchSession?name=sessions/" + "0" * 20
    refused = eventually(lambda: (answer := api.ask(path)).status != 200 and answer)
    assert refused.refusal == (404, "SESSION_NOT_FOUND")


def test_a_quiet_stream_beats_and_a_revoked_key_ends_it_and_its_cookie(api, quiet, tmp_path):
    key = new_key(api, "READ")
    browser = with_jar(api, tmp_path)
    assert browser.post("/auth/sign-in", {"key": key["secret"]}).result == key["key"]
    with browser.open(f"/v1/Recorder/FollowEvents?session={quiet}&afterSequence=999") as stream:
        blocks = stream.blocks()
        assert next(blocks) == {"": "heartbeat"}
        api.call("Keys/RevokeKey", name=key["key"]["name"])
        *_, last = blocks
    assert last["event"] == "failure" and last["data"]["error"]["reason"] == "KEY_REVOKED"
    eventually(lambda: browser.ask(CALLER).status != 200)
    assert browser.ask(CALLER).refusal == (401, "KEY_REVOKED")


def test_a_slow_watcher_skips_to_the_newest_frame(api, direct):
    noise = "while :; do head -c 6000 /dev/urandom | base64 -w 150; sleep 0.02; done"
    xterm = ["xterm", "-geometry", "150x55", "-e", "sh", "-c", noise]
    api.call("Planner/Act", name=direct, actions=[{"launch": {"command": xterm}}])

    def bytes_until(stream, enough):
        total = 0
        for event in stream.events():
            total += len(event["data"]["image"])
            captured = datetime.fromisoformat(event["data"]["time"])
            if enough(total, captured):
                return total, captured
        raise AssertionError("the stream ended")

    path = f"/v1/Planner/WatchScreen?name={direct}"
    with api.open(path) as slow, api.open(path) as fast:
        assert slow.head() == 200
        made, now = bytes_until(fast, lambda total, _: total > 6 << 20)
        backlog, _ = bytes_until(slow, lambda _, captured: captured >= now)
    # What the sockets and the pipe hold.
    assert backlog < made / 3


def test_streams_starve_no_call_and_leave_with_their_clients(stack, quiet):
    watch = f"/v1/Planner/WatchSession?name={quiet}"
    with replica(stack, max_streams=2, max_calls=1) as gateway:
        api = gateway.api
        with api.open(watch), api.open(f"/v1/Planner/WaitSession?name={quiet}"):
            gateway.await_open("streams", 2)
            third = api.ask(watch)
            assert third.refusal == (429, "GATEWAY_BUSY") and third.headers["retry-after"] == "1"
            with api.open(watch, headers={"Last-Event-ID": 1}) as resumed:
                (busy,) = resumed.events()
            assert (busy["event"], busy["data"]["error"]["reason"]) == ("failure", "GATEWAY_BUSY")
            for method in ("Act", "Predict"):
                assert api.post(f"/v1/Planner/{method}", {}).refusal == (429, "GATEWAY_BUSY")
            for method in ("SendInput", "TakeControls", "ReturnControls"):
                assert api.post(f"/v1/Planner/{method}", {}).refusal == (400, "INVALID_ARGUMENT")
                gateway.await_open("controls", 0)
            assert api.ask(CALLER).status == 200
            gateway.await_open("calls", 0)
            # A body that never comes.
            with api.open(CALLER, "--json", "{", "-H", "Content-Length: 2"):
                gateway.await_open("calls", 1)
                assert api.ask(CALLER).refusal == (429, "GATEWAY_BUSY")
                assert api.ask("/healthz").status == 200
        gateway.await_open("streams", 0)
        gateway.await_open("calls", 0)
        counted = 'steadyhand_http_requests_total{code="429",route="Planner/WatchSession"}'
        eventually(lambda: metric(gateway.metrics, counted) >= 2, "both refusals to be counted")
        assert metric(gateway.metrics, counted) == 2


def test_a_refused_body_cannot_trickle_in_for_ever(stack):
    port = int(stack.env["STEADYHAND_GATEWAY"].rpartition(":")[2])
    with socket.create_connection(("127.0.0.1", port), timeout=PATIENCE) as slow:
        slow.sendall(b"POST /healthz HTTP/1.1\r\nContent-Length: 1000000\r\n\r\n")
        assert slow.recv(4096).startswith(b"HTTP/1.1 405")
        with pytest.raises(ConnectionError):
            eventually(lambda: slow.sendall(b"x"), "the connection's end")


def test_idle_connections_starve_no_call(stack):
    with replica(stack, max_streams=1, max_calls=1) as gateway, contextlib.ExitStack() as scope:
        for _ in range(200):
            idle = socket.create_connection(("127.0.0.1", int(gateway.port)), timeout=20)
            scope.enter_context(idle).sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
            assert idle.recv(4096).startswith(b"HTTP/1.1 200")
        assert gateway.api.ask(CALLER).status == 200


def test_sigterm_ends_streams_and_lets_calls_finish(stack, quiet):
    with (
        replica(stack) as gateway,
        gateway.api.open(f"/v1/Planner/WatchSession?name={quiet}") as stream,
        socket.create_connection(("127.0.0.1", int(gateway.port)), timeout=PATIENCE) as call,
    ):
        # The call stays open for as long as its body is held back.
        call.sendall(
            f"POST /v1/Planner/GetCaller HTTP/1.0\r\nAuthorization: Bearer {gateway.api.key}\r\n"
            "Content-Type: application/json\r\nContent-Length: 2\r\n\r\n".encode()
        )
        gateway.await_open("calls", 1)
        assert stream.head() == 200
        gateway.process.send_signal(signal.SIGTERM)
        *_, last = stream.events()
        assert last["event"] == "failure" and last["data"]["error"]["status"] == "UNAVAILABLE"
        assert gateway.api.ask("/healthz").status == 503
        with gateway.api.open("/v1/Planner/WatchSession", headers={"Last-Event-ID": 1}) as resumed:
            assert next(resumed.events())["data"]["error"]["status"] == "UNAVAILABLE"
        call.sendall(b"{}")
        assert b'"owner":"bootstrap"' in call.makefile("rb").read()
        assert gateway.process.wait(PATIENCE) == 0
        assert "stopping" in [json.loads(line)["message"] for line in gateway.process.stderr]
