"""Calls that have one answer: their requests, keys, errors and files."""

import base64
import hashlib
import json
import os
import random
import re

import pytest

from .helpers import (
    CALLER,
    CREATE,
    TASK,
    UPLOAD,
    look,
    new_key,
)


def test_a_task_runs_and_is_read_by_post_and_by_get(api):
    name = api.call("Planner/CreateSession", spec=TASK | {"labels": {"to/do": "é &="}})["name"]
    session = api.ask(f"/v1/Planner/WaitSession?name={name}&timeout=80s").result
    assert session["state"] == "SESSION_STATE_SUCCEEDED"
    assert api.call("Planner/GetSession", name=name) == session

    listing = "/v1/Recorder/ListSessions?filter.labels[to%2Fdo]=%C3%A9+%26%3D"
    listing += "&filter.states=SESSION_STATE_FAILED"
    assert api.ask(listing).result == {}
    found = api.ask(listing + "&filter.states=SESSION_STATE_SUCCEEDED&page_size=5").result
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
        ("/v1/Recorder/ListSessions?states=1", [], 400, "pageToken, filter.states,"),
        ("/v1/Recorder/ListSessions?filter=x", [], 400, "filter.labels[KEY]"),
        ("/v1/Recorder/ListSessions?filter.model[a]=x", [], 400, "no query parameter"),
        ("/v1/Recorder/ListSessions?filter.model=a&filter.model=b", [], 400, "twice"),
        ("/v1/Recorder/ListSessions?filter.createdSince=June", [], 400, "created_since"),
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


def test_a_body_may_start_with_a_byte_order_mark(api, tmp_path):
    (tmp_path / "body").write_text("{}\r\n", encoding="utf-8-sig")
    assert api.ask(CALLER, "--json", f"@{tmp_path}/body").status == 200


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
