"""An operator's day with the record, on the command line and in Python, on one stack."""

import csv
import io
import json
import os
import pty
import subprocess
import tarfile
import uuid
from datetime import datetime, timedelta

import pytest

import product
import python_rig
import steadyhand
from product import PATIENCE, eventually
from steadyhand import v1

SCRIPT = """
conversations:
  - match: Enter invoice
    turns: [{calls: [{name: give_up, input: {reason: No such vendor}}]}]
  - match: Post it
    turns: [{calls: [{name: key, input: {text: Return}}]}, {text: Posted.}]
  - turns: [{text: Done.}]
"""
QUICK = {"settle": {"first_change": "0.03s", "quiet": "0.01s"}}
# Its check fails, and nobody comes to look.
POSTING = {"task": "Post it", "commits": True, "checks": [{"file": {"path": "receipt"}}]}
MORE_THAN_A_PAGE = 101


@pytest.fixture(scope="module")
def rig():
    with python_rig.start(SCRIPT) as started:
        yield started


class Day:
    """The sessions of one test, which its label sets apart."""

    def __init__(self, stack, client):
        self.cli = stack.cli
        self.stack = stack
        self.client = client
        self.labels = {"day": uuid.uuid4().hex}
        self.label = "--label=day=" + self.labels["day"]

    def start(self, goal, **spec):
        usual = {"labels": self.labels, "desktop": QUICK, "waits": {"timeout": "0.05s"}}
        return self.client.start(goal, spec=usual | spec)

    def finish(self, *goals, **spec):
        sessions = [self.start(goal, **spec) for goal in goals]
        return [session.wait().name for session in sessions]

    def json(self, *arguments, **options):
        lines = self.cli(*arguments, "--json", **options).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def csv(self, *arguments):
        return list(csv.DictReader(io.StringIO(self.cli(*arguments, "--csv").stdout), strict=True))

    def names(self, *flags):
        return [session["name"] for session in self.json("sessions", self.label, *flags)]

    def answer(self, reply, *arguments, meanwhile=lambda: None):
        """Runs a command at a terminal. Returns its exit code and its question."""
        ours, theirs = pty.openpty()
        command = [product.BIN / "steadyhand", *arguments]
        with (
            open(ours, "r+b", buffering=0) as terminal,
            product.running(
                command, env=self.stack.env, stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL
            ) as process,
        ):
            os.close(theirs)
            os.set_blocking(ours, False)
            shown = bytearray()
            eventually(lambda: shown.extend(terminal.read(4096) or b"") or b"[y/N]" in shown)
            meanwhile()
            terminal.write(reply + b"\n")
            return process.wait(PATIENCE), shown.decode()


@pytest.fixture
def day(rig):
    with rig.client() as client:
        yield Day(rig.stack, client)


def test_failures_are_found_grouped_summed_and_listed_as_text(day):
    formula = '=HYPERLINK("a,b")\n\0 Enter invoice'
    first, second, odd, good = day.finish("Enter invoice 1", "Enter invoice 22", formula, "Rest")
    today = day.stack.get(good)["createTime"][:10]
    assert day.names("--state=succeeded", "--since=1h", f"--until={today}") == [good]
    assert day.names("--failure=gave-up", "--failed-goal=Enter invoice #") == [second, first]
    assert day.names("--words=INVOICE 22") == [second]
    assert day.names("--limit=2") == [good, odd]
    assert day.names("--until=1h") == day.names("--model=other") == day.names("--in-doubt") == []
    found = day.client.sessions(labels=day.labels, words="rest", created_since=timedelta(hours=1))
    assert [session.name for session in found] == [good]
    with pytest.raises(ValueError, match="time zone"):
        list(day.client.sessions(created_before=datetime(2026, 6, 30)))

    rows = day.csv("sessions", day.label)
    assert rows[1]["task"] == "'" + formula.replace("\0", "\\u0000")
    assert (rows[1]["failure_reason"], json.loads(rows[1]["labels"])) == ("gave_up", day.labels)
    groups = day.csv("failures", day.label)
    assert [group["sessions"] for group in groups] == ["2", "1"]
    assert (groups[0]["goal"], groups[0]["newest_session"]) == ("Enter invoice #", second)
    assert "Older failures are left out" in day.cli("failures", day.label, "--limit=2").stderr
    assert day.client.failures(labels=day.labels).groups[0].goal == "Enter invoice #"

    (total,) = day.csv("totals", "--by=label:day", day.label, f"--until={today}")
    assert (total["sessions"], total["failed"], total["success_rate"]) == ("4", "3", "0.250000")
    for column in ("steps", "output_tokens", "cost_usd"):
        assert 0 < float(total[column]) == pytest.approx(sum(float(row[column]) for row in rows))
    assert "25.0%" in day.cli("totals", "--by=model", day.label).stdout
    by_day = day.client.totals("day", label_key="day", label_value=day.labels["day"])
    assert sum(each.sessions for each in by_day) == 4

    kinds = ["session_created", "session_ended"]
    events = day.csv("history", first, "--kind=session-created,session_ended")
    assert [event["kind"] for event in events] == kinds
    assert json.loads(events[1]["details"])["result"]["message"].endswith("No such vendor")
    for follow in (False, True):
        history = steadyhand.Session(day.client, first).history(follow=follow, kinds=kinds)
        assert [event.hash for event in history] == [event["hash"] for event in events]


def test_a_session_in_doubt_is_retried_only_once_it_is_resolved(day):
    spec = {"goals": POSTING, "business_key": "INV-7", "waits": {"timeout": "50ms"}}
    ran = day.cli("run", "-f", "-", day.label, input=json.dumps(spec), status=1).stdout
    (name,) = day.names("--in-doubt")
    assert f"resolve {name} --not-posted" in ran
    review = day.cli("review", day.label).stdout
    assert all(words in review for words in (name, "INV-7", "Post it", "--posted"))
    (refusal,) = day.json("retry", name, status=1)
    assert refusal["reason"] == "SESSION_IN_DOUBT"
    with pytest.raises(steadyhand.SessionInDoubt):
        steadyhand.Session(day.client, name).delete()

    day.cli("resolve", name, "--posted")
    with pytest.raises(steadyhand.AlreadyCommitted):
        steadyhand.Session(day.client, name).retry()
    assert f"retry {name}" in day.cli("resolve", name, "--not-posted", "--note=No voucher").stdout
    assert day.cli("review", day.label).stdout == "No session is in doubt.\n"

    changes = ["--task=Post it again", "--set-model=claude-opus-5-6", "--set-label=try=2"]
    command = ["retry", name, *changes, "--max-steps=7", "--request-id=again"]
    (outcome,) = day.json(*command)
    assert day.json(*command) == [outcome]
    retry = steadyhand.Session(day.client, outcome["retry"]).wait()
    assert (retry.retry_of, retry.spec.business_key) == (name, "INV-7")
    assert (retry.spec.model.id, retry.spec.limits.max_steps) == ("claude-opus-5-6", 7)
    assert retry.spec.labels == day.labels | {"try": "2"}
    assert list(retry.spec.goals) == [v1.Goal(**POSTING | {"task": "Post it again"})]
    for shown in (day.cli("get", name).stdout, day.cli("history", name).stdout):
        assert all(words in shown for words in ("not posted by", "No voucher", retry.name))
        assert "must look" not in shown
    assert f"not posted, retried as {retry.name}" in day.cli("sessions", day.label).stdout
    assert "has been retried" in day.cli("resolve", name, "--posted", status=1).stderr
    assert day.client.resolve_sessions(posted=True, labels=day.labels) == [retry.name]


def test_a_repeat_with_a_request_id_retries_nothing_twice_and_takes_no_age(day):
    (failed,) = day.finish("Enter invoice 4")
    flags = [day.label, "--yes", f"--request-id={failed}"]
    for command in ["retry", "--until=1s"], ["resolve", "--posted", "--since=1d"]:
        assert "cannot go with --request-id" in day.cli(*command, *flags, status=2).stderr
    since = day.cli("retry", "--since=1d", *flags, status=2).stderr.split()[-1]
    (first,) = day.json("retry", f"--since={since}", *flags)
    eventually(lambda: day.names("--state=failed") == [first["retry"], failed])
    assert day.json("retry", f"--since={since}", *flags) == [first]
    assert day.names() == [first["retry"], failed]


def test_a_filter_needs_leave_and_one_refusal_keeps_no_other_back(day):
    doubtful, failed = day.finish(POSTING, "Enter invoice 3")
    dry = day.cli("retry", day.label, "--dry-run")
    assert failed in dry.stdout and f"Would be refused: {doubtful}" in dry.stderr
    assert "retry 2 sessions. To do so, pass --yes" in day.cli("retry", day.label, status=2).stderr
    assert day.answer(b"", "retry", day.label)[0] == 1
    assert day.names("--unretried") == [failed, doubtful]

    done, refused = day.json("retry", day.label, "--yes", "-f-", input="goals: {task: a}", status=1)
    assert (refused["session"], refused["reason"]) == (doubtful, "SESSION_IN_DOUBT")
    assert steadyhand.Session(day.client, done["retry"]).result().session.retry_of == failed

    resolve = ["resolve", day.label, "--not-posted"]
    assert day.answer(b"y", *resolve, meanwhile=lambda: day.finish(POSTING))[0] == 1
    assert len(day.names("--in-doubt")) == 2
    status, question = day.answer(b"y", *resolve)
    assert (status, day.names("--in-doubt")) == (0, [])
    assert "resolve 2 sessions as not posted" in question


def test_bulk_retries_go_through_every_page_once_and_keep_a_secrets_limits(rig, day, tmp_path):
    day.client.pause_queue(labels=day.labels)
    secrets = [{"name": "pin", "value": "first-pin", "window_title": "Ledger"}]

    def cancel_all():
        day.client.cancel_sessions(labels=day.labels)
        unfinished = [v1.SESSION_STATE_QUEUED, v1.SESSION_STATE_RUNNING]
        eventually(lambda: not list(day.client.sessions(labels=day.labels, states=unfinished)))

    names = [day.start("Rest").name]
    names += [day.start("Rest", secrets=secrets).name for _ in range(MORE_THAN_A_PAGE - 1)]
    cancel_all()
    (tmp_path / "pin").write_text("second-pin")
    secret = f"--secret=pin=@{tmp_path / 'pin'}"
    outcomes = day.json("retry", day.label, "--state=cancelled", secret, "--yes")
    assert [outcome["session"] for outcome in outcomes] == names[::-1]
    kept = day.stack.get(outcomes[-2]["retry"])["spec"]["secrets"]
    assert kept == [{"name": "pin", "windowTitle": "Ledger"}]
    assert "secrets" not in day.stack.get(outcomes[-1]["retry"])["spec"]

    cancel_all()
    with rig.lossy() as (proxy, client):
        proxy.lose("RetrySessions")
        again = client.retry_sessions(
            labels=day.labels, states=[v1.SESSION_STATE_CANCELLED], clear=["secrets"]
        )
    assert [each.session for each in again] == [outcome["retry"] for outcome in outcomes[::-1]]
    assert len(day.names("--state=queued")) == MORE_THAN_A_PAGE
    day.client.cancel_sessions(labels=day.labels)


def test_an_export_is_saved_whole_or_not_at_all(day, tmp_path):
    (name,) = day.finish("Rest")
    archive = tmp_path / "evidence.tar"
    steadyhand.Session(day.client, name).export(archive)
    with pytest.raises(steadyhand.NotFound):
        steadyhand.Session(day.client, "missing").export(archive)
    assert list(tmp_path.iterdir()) == [archive]
    with tarfile.open(archive) as opened:
        assert any(member.endswith(".html") for member in opened.getnames())
    assert list(day.client.ledger(name))[-1].entry.HasField("session_exported")


def test_retention_takes_the_images_and_a_hold_keeps_them_and_the_session(day, tmp_path):
    (held,) = day.finish("Rest")
    # At a size of its own, it shares no image with a session that is kept.
    (plain,) = day.finish("Rest", desktop=QUICK | {"max_image_size": {"width": 640, "height": 400}})
    day.cli("hold", held, "--reason=Case 114")
    assert day.names("--legal-hold") == [held]
    assert day.cli("retention").stdout == "Images:  forever\nEvents:  forever\n"
    assert "pass --yes" in day.cli("retention", "--events=365d", status=2).stderr
    day.cli("retention", "--events=365d", "--yes")
    assert day.json("retention", "--images=1s", "--yes") == [
        {"images": "1s", "events": "31536000s"}
    ]
    eventually(lambda: steadyhand.Session(day.client, plain).get().images_expired)
    assert day.cli("retention", "--images=30d").stdout.startswith("Images:  30d after")
    kept = day.client.set_retention(events="forever")
    assert (kept.images.ToTimedelta(), kept.HasField("events")) == (timedelta(days=30), False)
    assert "images expired" in day.cli("sessions", day.label).stdout
    assert "have expired" in day.cli("history", plain, "--screenshots", tmp_path, status=2).stderr
    exchange = [product.BIN / "steadyhand", "exchange", plain, "--step=1", "--output", tmp_path]
    options = {"env": day.stack.env, "capture_output": True, "timeout": PATIENCE}
    # The bytes go in the background.
    eventually(lambda: b"have expired" in subprocess.run(exchange, **options).stderr)
    day.cli("history", held, "--screenshots", tmp_path)
    assert list(tmp_path.glob("*.png"))

    for flags in [], ["--yes"]:
        assert "under a legal hold" in day.cli("delete", held, *flags, status=2).stderr
    steadyhand.Session(day.client, held).hold(release=True)
    day.client.hold_all("Audit")
    with pytest.raises(steadyhand.LegalHold):
        steadyhand.Session(day.client, held).delete()
    assert "tenant's legal hold" in day.cli("delete", held, status=2).stderr
    day.cli("hold", "--all", "--release")
    assert "pass --yes" in day.cli("delete", held, status=2).stderr
    assert day.answer(b"yes", "delete", held, "--reason=Erasure request")[0] == 0
    assert day.names() == [plain]
    entry = list(day.client.ledger(held))[-1].entry
    assert entry.session_deleted.reason == "Erasure request"
