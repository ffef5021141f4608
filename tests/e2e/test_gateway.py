"""The gateway, as curl sees it."""

import base64
import contextlib
import hashlib
import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import openapi_schema_validator
import openapi_spec_validator
import pytest

import product
from curl import Curl
from product import BIN, PATIENCE, ROOT, eventually, running

GATEWAY = BIN / "steadyhand-gateway"
CONSOLE = ROOT / "services/gateway/console"
CALLER = "/v1/Planner/GetCaller"
CREATE = "/v1/Planner/CreateSession"
UPLOAD = "/v1/Planner/UploadFile"
TASK = {"goals": [{"task": "Nothing"}]}
LINK = r"(http://127\.0\.0\.1:\d+)/#/(\S*)\?ticket=(\w+)"


@pytest.fixture(scope="module")
def stack():
    with product.start(config="tenants: {small: {max_queued: 1}}") as started:
        yield started


@pytest.fixture
def api(stack):
    return Curl(stack.env["STEADYHAND_GATEWAY"], stack.env["STEADYHAND_API_KEY"])


@pytest.fixture
def direct(api):
    """A session that has its desktop, and stays quiet."""
    name = api.call("Planner/CreateSession", spec={"mode": "MODE_DIRECT"})["name"]
    look(api, name)
    yield name
    api.call("Planner/CancelSession", name=name)
    api.call("Planner/WaitSession", name=name)


@pytest.fixture
def quiet(api):
    """A session that needs no desktop, and stays quiet."""
    name = api.call("Planner/CreateSession", spec={"mode": "MODE_PREDICT"})["name"]
    yield name
    api.call("Planner/CancelSession", name=name)


def look(api, name):
    return api.call("Planner/Act", name=name, actions=[{"screenshot": {}}])


def new_key(api, *roles, tenant="default"):
    roles = [f"ROLE_{role}" for role in roles]
    return api.call("Keys/CreateKey", tenant=tenant, owner="tester", roles=roles)


def with_jar(curl, folder):
    return curl.using("", "--cookie", folder / "jar", "--cookie-jar", folder / "jar")


def answers(curl):
    with curl.open("/healthz") as pending:
        return pending.process.wait() == 0


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def metric(address, series):
    lines = Curl(f"http://{address}").ask("/metrics").body.decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(series + " "))


def listening_port(process):
    for line in process.stderr:
        if (entry := json.loads(line))["message"] == "listening":
            return entry["port"]
    raise AssertionError("it did not start")


def gateway_command(stack, **flags):
    flags = {
        "listen": "127.0.0.1:0",
        "planner": stack.env["STEADYHAND_PLANNER"],
        "recorder": stack.env["STEADYHAND_RECORDER"],
    } | flags
    return [GATEWAY, *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())]


@dataclass
class Replica:
    process: subprocess.Popen
    port: str
    api: Curl
    metrics: str

    def await_open(self, kind, count):
        series = f'steadyhand_http_open_requests{{kind="{kind}"}}'
        eventually(lambda: metric(self.metrics, series) == count, f"{count} open {kind}")


@contextlib.contextmanager
def replica(stack, env=None, **flags):
    """Another gateway for the stack's services."""
    metrics = free_address()
    command = gateway_command(stack, metrics_listen=metrics, **flags)
    with running(command, env=env or {}, stderr=subprocess.PIPE) as process:
        port = listening_port(process)
        api = Curl(f"http://127.0.0.1:{port}", stack.env["STEADYHAND_API_KEY"])
        yield Replica(process, port, api, metrics)


def issue_certificate(folder):
    """Makes one for localhost, which is its own authority."""
    folder.mkdir(exist_ok=True)
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    command += " -addext subjectAltName=DNS:localhost -keyout tls.key -out tls.crt"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    shutil.copy(folder / "tls.crt", folder / "ca.crt")
    return folder


# Calls


def test_a_task_runs_and_is_read_by_post_and_by_get(api):
    name = api.call("Planner/CreateSession", spec=TASK | {"labels": {"to/do": "é &="}})["name"]
    session = api.ask(f"/v1/Planner/WaitSession?name={name}&timeout=80s").result
    assert session["state"] == "SESSION_STATE_SUCCEEDED"
    assert api.call("Planner/GetSession", name=name) == session

    listing = "/v1/Recorder/ListSessions?labels[to%2Fdo]=%C3%A9+%26%3D&states=SESSION_STATE_FAILED"
    assert api.ask(listing).result == {}
    found = api.ask(listing + "&states=SESSION_STATE_SUCCEEDED&page_size=5").result
    assert [each["name"] for each in found["sessions"]] == [name]


def test_an_idempotency_key_makes_one_session(api):
    request = {"spec": {"mode": "MODE_PREDICT"}}
    name = api.post(CREATE, request, {"Idempotency-Key": "job-1"}).result["name"]
    assert api.post(CREATE, request, {"Idempotency-Key": '"job-1"'}).result["name"] == name
    assert api.call("Planner/CreateSession", **request, requestId="job-1")["name"] == name
    other = api.post(CREATE, {"spec": TASK}, {"Idempotency-Key": "job-1"})
    assert other.refusal == (409, "REQUEST_ID_REUSED")

    clash = api.post(CREATE, request | {"requestId": "job-2"}, {"Idempotency-Key": "job-3"})
    assert clash.status == 400 and "job-2" in clash.message and "job-3" in clash.message
    for unused in ("job-2", "job-3"):
        answer = api.ask(f"/v1/Planner/LookUpRequest?requestId={unused}")
        assert answer.refusal == (404, "REQUEST_NOT_FOUND")


def test_a_full_queue_says_when_to_come_back(api):
    small = api.using(new_key(api, "RUN", tenant="small")["secret"])
    small.call("Planner/PauseQueue")
    small.call("Planner/CreateSession", spec=TASK)
    full = small.post(CREATE, {"spec": TASK})
    assert full.refusal == (429, "QUEUE_FULL")
    assert int(full.headers["retry-after"]) >= 1


def test_a_traceparent_reaches_the_session(api):
    trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    request = {"spec": {"mode": "MODE_PREDICT"}}
    assert api.post(CREATE, request, {"traceparent": trace}).result["traceparent"] == trace
    assert "traceparent" not in api.post(CREATE, request, {"traceparent": "é"}).result


def test_keys_and_roles_are_those_of_the_services(api, quiet):
    missing = api.using().ask(CALLER)
    assert missing.refusal == (401, "KEY_MISSING")
    assert missing.headers["www-authenticate"] == "Bearer"
    for wrong in ("wrong", "wröng", "w" * 2000):
        assert api.using(wrong).ask(CALLER).refusal == (401, "KEY_INVALID")

    reader = api.using(new_key(api, "READ")["secret"])
    assert reader.call("Planner/GetSession", name=quiet)["name"] == quiet
    for path in (CREATE, UPLOAD, "/v1/Keys/ListKeys", "/v1/Planner/TakeControls"):
        assert reader.post(path, {}).refusal == (403, "ROLE_MISSING")
    runner = api.using(new_key(api, "RUN")["secret"])
    assert runner.ask("/v1/blobs/" + "0" * 64).refusal == (403, "ROLE_MISSING")
    stranger = api.using(new_key(api, "READ", tenant="other")["secret"])
    assert stranger.ask(f"/v1/Planner/GetSession?name={quiet}").refusal[1] == "SESSION_NOT_FOUND"


@pytest.mark.parametrize(
    ("path", "flags", "status", "words"),
    [
        (CREATE, ["--json", '{"spec": '], 400, "Unexpected end"),
        (CREATE, ["--json", '{"spec": {"goals": [{"taks": "x"}]}}'], 400, "(spec.goals[0]) taks"),
        (CREATE, ["--json", '{"spec": {"mode": "FAST"}}'], 400, "spec.mode"),
        (CREATE, ["--json", '{"spec": ' + "[" * 50_000], 400, "no valid CreateSessionRequest"),
        (CREATE, ["--json", "{}", "-H", "Idempotency-Key: é"], 400, "printable ASCII"),
        (CREATE, ["--data", "{}"], 415, "application/x-www-form-urlencoded"),
        (CREATE, [], 405, "takes POST, not GET"),
        (CREATE + "?requestId=1", ["--json", "{}"], 400, "not in the query"),
        ("/v1/Planner/Respond?name=x", [], 405, "takes POST"),
        (CALLER, ["-X", "DELETE"], 405, "takes GET or POST"),
        ("/v1/Planner/GetSession?nmae=x", [], 400, '"nmae". This method takes name'),
        ("/v1/Planner/GetSession?name=a&name=b", [], 400, "twice"),
        ("/v1/Recorder/ListSessions?pageSize=many", [], 400, "page_size"),
        ("/v1/Planner/WatchSession", ["-H", "Last-Event-ID: x"], 400, "Last-Event-ID"),
        ("/v1/Journal/Append", ["--json", "{}"], 404, "/openapi.json"),
        ("/auth/sign-in", ["--json", '{"key": 1}'], 400, '{"key": "..."}'),
        ("/auth/sign-in", ["--json", '{"key": ' + "[" * 2000 + "]" * 2000 + "}"], 400, "ticket"),
        ("/healthz", ["-X", "NOT HTTP"], 400, "not an HTTP/1.1 request"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_named(api, path, flags, status, words):
    answer = api.ask(path, *flags)
    assert answer.refusal[0] == status
    assert words in answer.message
    assert ("allow" in answer.headers) == (status == 405)


def test_bodies_have_a_limit(api, tmp_path):
    body = tmp_path / "body"
    chunked = ["-H", "Transfer-Encoding: chunked", "-H", "Expect:"]
    for size, flags in [(7, []), (7, chunked), (5, [])]:
        body.write_text(json.dumps({"spec": {"instructions": "x" * (size << 20)}}))
        assert api.ask(CREATE, "--json", f"@{body}", *flags).refusal == (413, "BODY_TOO_LARGE")
    os.truncate(body, (32 << 20) + 1)
    assert api.ask(UPLOAD, "--data-binary", f"@{body}").refusal == (413, "BODY_TOO_LARGE")


def test_files_go_in_and_come_out_as_raw_bytes(api, direct, tmp_path):
    file = tmp_path / "page.html"
    for content in (b"<script>alert(1)</script>" + random.randbytes(3 << 20), b""):
        file.write_bytes(content)
        sha256 = api.ask(UPLOAD, "--data-binary", f"@{file}").result["sha256"]
        assert sha256 == hashlib.sha256(content).hexdigest()
        for version in ("--http1.1", "--http1.0"):
            download = api.ask(f"/v1/blobs/{sha256}", version)
            assert download.body == content
            assert download.headers["content-type"] == "application/octet-stream"
            assert download.headers["content-disposition"] == "attachment"
    assert api.ask("/v1/blobs/" + "0" * 64).refusal == (404, "BLOB_NOT_FOUND")

    seen = look(api, direct)
    picture = api.ask("/v1/blobs/" + seen["results"][0]["frame"]["image"]["sha256"])
    assert picture.headers["content-type"] == "image/png"
    assert picture.body == base64.b64decode(seen["image"])


def test_one_connection_serves_many_calls(api):
    counts = ["--write-out", "[%{num_connects} new]", "--json", "{}", api.url + CALLER]
    assert re.findall(rb"\[(\d) new\]", api.ask(CALLER, *counts).body) == [b"1", b"0"]


# Streams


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
            for method in ("Act", "Predict", "SendInput", "TakeControls", "ReturnControls"):
                assert api.post(f"/v1/Planner/{method}", {}).refusal == (429, "GATEWAY_BUSY")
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


# OpenAPI


def test_the_openapi_file_is_valid_and_describes_the_real_answers(api, direct):
    document = api.using().ask("/openapi.json").result
    openapi_spec_validator.validate(document)
    assert json.loads(subprocess.check_output([GATEWAY, "--print-openapi"])) == document

    declared = set()
    for proto in (ROOT / "proto/steadyhand/v1").glob("*.proto"):
        for service in re.findall(r"^service (\w+)", text := proto.read_text(), re.M):
            declared |= {f"/v1/{service}/{rpc}" for rpc in re.findall(r"^  rpc (\w+)", text, re.M)}
    assert declared == {path for path in document["paths"] if re.match("/v1/[A-Z]", path)}
    assert document["paths"][CREATE]["post"]["description"].startswith("Queues a session.")
    for name, schema in document["components"]["schemas"].items():
        assert all(field["description"] for field in schema.get("properties", {}).values()), name
        schema["additionalProperties"] = False

    for method, request in [
        ("Planner/Act", {"name": direct, "actions": [{"screenshot": {}}]}),
        ("Planner/GetSession", {"name": direct}),
        ("Planner/GetSession", {"name": ""}),
        ("Planner/ListPools", {}),
        ("Recorder/ListEvents", {"session": direct}),
    ]:
        answer = api.post(f"/v1/{method}", request)
        described = document["paths"][f"/v1/{method}"]["post"]["responses"]["200"]
        if answer.status != 200:
            described = document["components"]["responses"]["Error"]
        assert (answer.status == 400) == (request == {"name": ""})
        schema = described["content"]["application/json"]["schema"]
        openapi_schema_validator.validate(
            answer.json, schema | {"components": document["components"]}
        )


# Browsers


def test_the_console_is_served_under_a_strict_policy(api):
    files = [f for f in CONSOLE.rglob("*") if f.suffix in (".html", ".css", ".js", ".svg")]
    for file in files:
        assert api.using().ask(f"/console/{file.relative_to(CONSOLE)}").body == file.read_bytes()
    page = api.using().ask("/")
    assert page.body == (CONSOLE / "index.html").read_bytes()
    assert page.headers["content-type"].startswith("text/html")
    assert page.headers["x-content-type-options"] == "nosniff"
    policy = page.headers["content-security-policy"]
    assert "default-src 'self';" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert api.ask("/", headers={"If-None-Match": page.headers["etag"]}).status == 304


def test_the_console_can_come_from_a_folder_and_nothing_beside_it(stack, tmp_path):
    (tmp_path / "console").mkdir()
    for name in ("console/index.html", "console/notes.txt", "beside.js"):
        (tmp_path / name).write_text("draft")
    with replica(stack, env={"STEADYHAND_CONSOLE_DIR": tmp_path / "console"}) as gateway:
        assert gateway.api.ask("/").body == b"draft"
        for path in ("notes.txt", "../beside.js", "%2e%2e/beside.js", f"{tmp_path}/beside.js"):
            assert gateway.api.ask(f"/console/{path}", "--path-as-is").status == 404


def test_the_cookie_works_on_any_replica_and_keeps_to_its_port(stack, api, tmp_path):
    browser = with_jar(api, tmp_path)
    wrong = browser.post("/auth/sign-in", {"key": "wrong"})
    assert wrong.refusal == (401, "KEY_INVALID") and "set-cookie" not in wrong.headers
    cookie = browser.post("/auth/sign-in", {"key": api.key}).headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(cookie) and "Secure" not in cookie
    proxied = api.post("/auth/sign-in", {"key": api.key}, {"X-Forwarded-Proto": "https"})
    assert proxied.headers["set-cookie"].endswith("; Secure")
    ticket = api.using().ask("/auth/tickets", "-X", "POST", "--cookie", cookie[0])
    assert ticket.refusal == (401, "KEY_MISSING")

    with replica(stack) as other:
        # As behind a load balancer.
        balanced = browser.ask(CALLER, "--connect-to", f"::127.0.0.1:{other.port}")
        assert balanced.result["owner"] == "bootstrap"
        # As a second stack.
        second = with_jar(other.api, tmp_path)
        assert second.ask(CALLER).refusal == (401, "KEY_MISSING")
        second.post("/auth/sign-in", {"key": new_key(api, "READ")["secret"]})
        assert second.ask(CALLER).result["owner"] == "tester"

    stack.kill("gateway")
    eventually(lambda: answers(api))
    assert browser.ask(CALLER).result["owner"] == "bootstrap"
    assert browser.post("/auth/sign-out", {}).status == 200
    assert browser.ask(CALLER).refusal == (401, "KEY_MISSING")


def test_other_origins_and_other_names_are_refused(stack, api):
    requests = [(CALLER, []), ("/v1/blobs/00", []), ("/auth/sign-out", ["-X", "POST"])]
    requests.append(("/auth/sign-in", ["--json", json.dumps({"key": api.key})]))
    for headers, reason in [
        ({"Sec-Fetch-Site": "cross-site"}, "CROSS_SITE"),
        ({"Sec-Fetch-Site": "same-site"}, "CROSS_SITE"),
        ({"Origin": "http://127.0.0.1:1"}, "CROSS_SITE"),
        ({"Origin": "null"}, "CROSS_SITE"),
        ({"Host": "rebound.test", "Origin": "http://rebound.test"}, "HOST_NOT_ALLOWED"),
        ({"Host": "127.0.0.1.rebound.test:80"}, "HOST_NOT_ALLOWED"),
    ]:
        for path, flags in requests:
            assert api.ask(path, *flags, headers=headers).refusal == (403, reason)
    for headers in ({"Origin": api.url}, {"Sec-Fetch-Site": "same-origin"}, {"Host": "localhost"}):
        assert api.ask(CALLER, headers=headers).status == 200
    with replica(stack, allowed_host="console.test") as named:
        assert named.api.ask(CALLER, headers={"Host": "Console.test:443"}).status == 200
        assert named.api.ask(CALLER, headers={"Host": "other.test"}).status == 403


def test_tickets_are_few_and_brief(stack, api):
    def redeem(curl, ticket):
        return curl.using().post("/auth/sign-in", ticket).status

    assert api.using("wrong").post("/auth/tickets", {}).refusal == (401, "KEY_INVALID")
    anothers = api.post("/auth/tickets", {}).result
    reader = api.using(new_key(api, "READ")["secret"])
    tickets = [reader.post("/auth/tickets", {}).result for _ in range(33)]
    assert [redeem(api, each) for each in (tickets[0], tickets[1], anothers)] == [401, 200, 200]
    with replica(stack, ticket_seconds=1) as brief:
        ticket = brief.api.post("/auth/tickets", {}).result
        issued = time.monotonic()
        eventually(lambda: time.monotonic() > issued + 1)
        assert redeem(brief.api, ticket) == 401


def test_a_local_runs_link_signs_in_once_and_shows_its_desktop(stack, tmp_path):
    script = tmp_path / "script.yaml"
    script.write_text("conversations: [{turns: [{calls: [{name: wait, input: {duration: 200}}]}]}]")
    command = [BIN / "steadyhand", "run", "--local", "--json", "--keep", "Wait"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with contextlib.ExitStack() as scope:
        model = scope.enter_context(
            running([BIN / "steadyhand-stand-in-model", "--script", script], env={}, **pipes)
        )
        env = {name: stack.env[name] for name in ("PATH", "HOME")} | {
            "ANTHROPIC_BASE_URL": model.stdout.readline().strip(),
            "ANTHROPIC_API_KEY": "stand-in-key",
        }
        run = scope.enter_context(running(command, env=env, **pipes))
        links = (link.groups() for line in run.stderr if (link := re.search(LINK, line)))
        url, name, ticket = next(links)
        browser = with_jar(Curl(url), tmp_path)
        assert browser.post("/auth/sign-in", {"ticket": ticket}).status == 200
        again = Curl(url).post("/auth/sign-in", {"ticket": ticket})
        assert again.refusal == (401, "TICKET_INVALID") and "set-cookie" not in again.headers
        with browser.open(f"/v1/Planner/WatchScreen?name={name}") as stream:
            assert base64.b64decode(next(stream.events())["data"]["image"]).startswith(b"\x89PNG")
        browser.call("Planner/CancelSession", name=name)

        _, _, afterwards = next(links)
        assert browser.post("/auth/sign-in", {"ticket": afterwards}).status == 200
        run.send_signal(signal.SIGINT)
        assert json.loads(run.stdout.read())["state"] == "SESSION_STATE_CANCELLED"
        assert run.wait(PATIENCE) == 1


# TLS


def test_keys_do_not_leave_the_machine_in_plaintext(stack, tmp_path):
    everywhere = stack.env["STEADYHAND_PLANNER"].replace("127.0.0.1", "0.0.0.0")
    for flags, words in [
        ({"listen": "0.0.0.0:0"}, "--public-tls-dir"),
        ({"planner": everywhere}, "--tls-dir"),
        ({"listen": "0"}, "HOST:PORT"),
        ({"tls_dir": tmp_path}, "ca.crt"),
        ({"public_tls_dir": tmp_path}, "tls.crt"),
    ]:
        done = subprocess.run(
            gateway_command(stack, **flags), capture_output=True, timeout=PATIENCE
        )
        assert done.returncode == 2 and words in json.loads(done.stderr)["error"]


def test_its_own_port_takes_tls_and_a_new_certificate(stack, quiet, tmp_path):
    folder = issue_certificate(tmp_path / "tls")
    with replica(stack, public_tls_dir=folder) as gateway:
        trust = ("--ipv4", "--cacert", folder / "ca.crt")
        api = Curl(f"https://localhost:{gateway.port}", gateway.api.key, trust)
        assert api.post("/auth/sign-in", {"key": api.key}).headers["set-cookie"].endswith("Secure")
        (tmp_path / "file").write_bytes(content := random.randbytes(5 << 20))
        sha256 = api.ask(UPLOAD, "--data-binary", f"@{tmp_path}/file").result["sha256"]
        assert api.ask(f"/v1/blobs/{sha256}").body == content
        assert not answers(gateway.api)

        watch = f"/v1/Planner/WatchSession?name={quiet}"
        with api.open(watch) as stream:
            assert next(stream.events())["id"] == "1"
        gateway.await_open("streams", 0)

        issue_certificate(folder)
        eventually(lambda: answers(api), "the new certificate")
        with api.open(watch) as stream:
            assert stream.head() == 200
            gateway.process.send_signal(signal.SIGTERM)
            assert list(stream.events())[-1]["event"] == "failure"
        assert gateway.process.wait(PATIENCE) == 0


def test_a_planner_must_prove_its_name_and_hears_when_a_client_leaves(stack, quiet, tmp_path):
    pid = int((stack.folder / "stack/run/planner-0.pid").read_text())
    words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    port, metrics = free_address().split(":")[1], free_address()
    own = issue_certificate(tmp_path / "planner")
    command = [BIN / "steadyhand-planner", "--public-tls-dir", own, "--metrics-listen", metrics]
    command += ["--listen", f"127.0.0.1:{port}", "--relay-listen", free_address()]
    for flag in ("--journal", "--pool", "--tls-dir"):
        command += [flag, words[words.index(flag) + 1]]
    trusted = issue_certificate(tmp_path / "gateway")
    with (
        running(command, env={}),
        replica(stack, planner=f"localhost:{port}", tls_dir=own) as right,
        replica(stack, planner=f"127.0.0.1:{port}", tls_dir=own) as misnamed,
        replica(stack, planner=f"localhost:{port}", tls_dir=trusted) as wary,
    ):
        eventually(lambda: right.api.ask(CALLER).status == 200)
        watch = f"/v1/Planner/WatchSession?name={quiet}"
        with (
            misnamed.api.open(CALLER) as first,
            wary.api.open(watch) as second,
            wary.api.open(watch, headers={"Last-Event-ID": 1}) as resumed,
        ):
            assert first.answer().refusal == (503, "UNAVAILABLE")
            assert b"cannot reach the Planner" in second.answer().body
            assert next(resumed.events())["event"] == "failure"
        (own / "ca.crt").replace(trusted / "ca.crt")
        eventually(lambda: wary.api.ask(CALLER).status == 200, "the new authority")

        with wary.api.open(watch) as stream, wary.api.open(watch.replace("Watch", "Wait")):
            wary.await_open("streams", 2)
            assert stream.head() == 200
        for method in ("WatchSession", "WaitSession"):
            series = f'steadyhand_rpc_errors_total{{code="cancelled",method="Planner/{method}"}}'
            eventually(lambda series=series: metric(metrics, series) == 1, series)
