"""Queries, resolving, retrying, retention and exports."""

import io
import random
import tarfile

import pytest

from product import PATIENCE, eventually

from .helpers import UPLOAD, new_key, replica

EXPORT = "/v1/Recorder/ExportSession"
QUICK = {"settle": {"firstChange": "0.03s", "quiet": "0.01s"}}


@pytest.fixture
def own(api):
    """A key with every role, in a tenant that has no other test's sessions."""
    roles = ("READ", "RUN", "APPROVE", "AUDIT", "ADMIN")
    tenant = f"t{random.randrange(1 << 32)}"
    return api.using(new_key(api, *roles, tenant=tenant)["secret"])


def run(api, task, **spec):
    goals = [{"task": task, "commits": task.startswith("Post")}]
    name = api.call("Planner/CreateSession", spec={"goals": goals, "desktop": QUICK, **spec})[
        "name"
    ]
    return api.call("Planner/WaitSession", name=name)


def twice(api, method, **request):
    """The answer, which a repeat gets again, and which its id finds."""
    first, again = (api.post(f"/v1/{method}", request, {"Idempotency-Key": method}) for _ in "12")
    assert first.result == again.result
    assert api.ask(f"/v1/Planner/LookUpRequest?requestId={method}").status == 200
    return first.result


def exports(api, name):
    entries = api.ask(f"/v1/Recorder/ListLedger?session={name}").result["entries"]
    return sum("sessionExported" in each["entry"] for each in entries)


def test_a_query_reaches_into_the_filter(own):
    first = run(own, "Give up on order 17", labels={"a.b": "1", "c": "2"})
    second = run(own, "Give up on order 18", labels={"a.b": "1"})

    def found(query):
        page = own.ask(f"/v1/Recorder/ListSessions?{query}").result
        return [each["name"] for each in page.get("sessions", [])]

    assert found("filter.labels[a.b]=1") == [second["name"], first["name"]]
    assert found("filter.labels[a.b]=1&filter.labels[c]=2") == [first["name"]]
    assert found(f"filter.createdSince={first['endTime']}") == [second["name"]]
    assert found(f"filter.created_before={first['endTime']}") == [first["name"]]
    assert found("filter.words=ORDER+17&filter.unretried=true&filter.inDoubt=false") == [
        first["name"]
    ]
    assert found("filter.inDoubt=true") == found("filter.failedGoal=") == []

    query = "filter.failureReasons=FAILURE_REASON_GAVE_UP"
    (group,) = own.ask(f"/v1/Recorder/ListFailureGroups?{query}").result["groups"]
    assert (group["goal"], group["sessions"]) == ("Give up on order #", "2")
    totals = own.ask("/v1/Recorder/ListTotals?groupBy=GROUPING_LABEL&labelKey=c").result["totals"]
    assert [(each["key"], each["failed"]) for each in totals] == [("2", "1")]


def test_each_change_to_the_history_takes_effect_once(own):
    one, other = (run(own, "Post", labels={"n": n})["name"] for n in "12")
    assert own.post("/v1/Planner/RetrySession", {"name": one}).refusal == (400, "SESSION_IN_DOUBT")
    finding = {"commit": "COMMIT_NOT_COMMITTED", "note": "Not in the books"}
    resolved = twice(own, "Recorder/ResolveSession", name=one, **finding)
    assert resolved["resolution"]["resolver"] == "tester"
    second = {"labels": {"n": "2"}}
    assert twice(own, "Recorder/ResolveSessions", filter=second, **finding) == {"sessions": [other]}

    own.call("Planner/PauseQueue")
    assert twice(own, "Planner/RetrySession", name=one)["retryOf"] == one
    (outcome,) = twice(own, "Planner/RetrySessions", filter=second)["outcomes"]
    assert own.call("Planner/GetSession", name=other)["retriedBy"] == outcome["retry"]

    retention = twice(own, "Recorder/SetRetention", images="86400s")
    assert own.ask("/v1/Recorder/GetRetention").result == retention == {"images": "86400s"}
    twice(own, "Recorder/SetLegalHold", session=one, reason="A dispute")
    assert own.post("/v1/Recorder/DeleteSession", {"name": one}).status == 400
    twice(own, "Recorder/DeleteSession", name=other, reason="On request")
    assert own.ask(f"/v1/Planner/GetSession?name={other}").status == 404


def test_an_export_is_a_file_that_no_other_site_can_ask_for(own, api, quiet):
    name = run(own, "Nothing")["name"]
    assert own.ask(f"{EXPORT}?session={name}").refusal == (405, "METHOD_NOT_ALLOWED")
    foreign = own.post(EXPORT, {"session": name}, {"Origin": "http://127.0.0.1:1"})
    assert foreign.refusal == (403, "CROSS_SITE")
    assert own.ask(EXPORT, "--data", f'{{"session": "{name}"}}').status == 415
    assert "HTTP/1.1" in own.using(own.key, "--http1.0").post(EXPORT, {"session": name}).message
    assert own.post(EXPORT, {"session": 'sessions/"\r\n'}).status == 400
    assert api.post(EXPORT, {"session": quiet}).refusal == (400, "SESSION_NOT_ENDED")
    assert exports(own, name) == 0

    answer = own.post(EXPORT, {"session": name})
    assert answer.headers["content-type"] == "application/x-tar"
    file = name.removeprefix("sessions/") + ".tar"
    assert answer.headers["content-disposition"] == f'attachment; filename="{file}"'
    with tarfile.open(fileobj=io.BytesIO(answer.body)) as archive:
        assert any(member.endswith(".html") for member in archive.getnames())
    assert exports(own, name) == 1


def test_an_export_waits_for_its_reader_and_cannot_end_early_unnoticed(stack, own, tmp_path):
    inputs = []
    for number in range(2):
        (tmp_path / "file").write_bytes(random.randbytes(24 << 20))
        content = own.ask(UPLOAD, "--data-binary", f"@{tmp_path}/file").result
        inputs.append({"path": f"file{number}", "content": content})
    own.call("Planner/PauseQueue")
    spec = {"goals": [{"task": "Nothing"}], "inputs": inputs}
    name = own.call("Planner/CreateSession", spec=spec)["name"]
    own.call("Planner/CancelSession", name=name)
    own.call("Planner/WaitSession", name=name)

    with (
        replica(stack) as gateway,
        gateway.api.using(own.key).open(EXPORT, "--json", f'{{"session": "{name}"}}') as export,
    ):
        assert export.head() == 200
        stack.kill("recorder")
        assert len(export.answer().body) < 48 << 20
        # To curl, 18 means that the transfer is incomplete.
        assert export.process.wait(PATIENCE) == 18
    eventually(lambda: own.ask("/v1/Recorder/GetRetention").status == 200, "the recorder")
