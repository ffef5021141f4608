"""`steadyhand batch` on a real stack, judged by the sessions that the record holds."""

import csv
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest

import product
from logged_app import LoggedApp, shared_folder
from product import PATIENCE, eventually

SCRIPT = """
conversations:
  - match: Say <bad
    turns: [{calls: [{name: give_up, input: {reason: "=No such vendor"}}]}]
  - match: Type <
    capture: 'Type <(.*)>'
    turns: [{calls: [{name: type, input: {text: "{1}"}}]}, {text: Typed.}]
  - turns: [{text: Done.}]
"""
CONFIG = "default_tenant: {max_queued: 3}"
QUICK = {"settle": {"first_change": "30ms", "quiet": "10ms"}}
SPEC = {"goals": [{"task": "Say <{{word}}> for {{no}}"}], "desktop": QUICK}


@pytest.fixture(scope="module")
def shared():
    with shared_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def stack(shared):
    flags = ["--executors=2", "--screen=640x480", "--share", shared]
    with product.start(SCRIPT, CONFIG, flags) as started:
        yield started


class Batch:
    def __init__(self, stack, name):
        self.stack, self.name = stack, name
        self.spec = SPEC

    def command(self, rows, *flags):
        Path("rows.csv").write_bytes(rows if isinstance(rows, bytes) else rows.encode())
        Path("spec.json").write_text(json.dumps(self.spec))
        return ["batch", "rows.csv", "--name", self.name, "-f", "spec.json", *flags]

    def run(self, rows, *flags, status=0):
        return self.stack.cli(*self.command(rows, *flags), status=status)

    def start(self, rows, *flags, **options):
        command = [product.BIN / "steadyhand", *self.command(rows, *flags)]
        return product.running(command, env=self.stack.env, stdout=subprocess.PIPE, **options)

    def sessions(self):
        listed = self.stack.cli("sessions", "--json", f"--label=batch={self.name}").stdout
        return [json.loads(line) for line in reversed(listed.splitlines())]

    def tasks(self):
        return sorted(session["spec"]["goals"][0]["task"] for session in self.sessions())

    def results(self, column="outcome"):
        path = Path(f"{self.name}-results.csv")
        lines = path.read_text().splitlines() if path.exists() else []
        return [row[column] for row in csv.DictReader(lines)]


@pytest.fixture
def batch(stack, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    return Batch(stack, request.node.name[5:40])


def test_no_stop_and_no_second_run_submits_a_row_twice(stack, batch):
    rows = "no,word\n" + "".join(f"{number},a\n" for number in range(5))
    stack.cli("pause", f"--label=batch={batch.name}")
    with batch.start(rows, "--parallel=1") as interrupted:
        eventually(lambda: "queued" in batch.results())
        interrupted.send_signal(signal.SIGINT)
        assert interrupted.wait(PATIENCE) == 3
    assert batch.results() == ["queued"] + ["not_submitted"] * 4
    with batch.start(rows, "--parallel=2") as killed:
        eventually(lambda: batch.results().count("queued") == 2)
        killed.kill()
    assert len(batch.sessions()) == 2

    Path(f"{batch.name}-results.csv").unlink()
    with batch.start(rows, "--parallel=5") as one, batch.start(rows, "--parallel=5") as other:
        # The tenant's queue is then full, which both must bear.
        eventually(lambda: batch.results().count("queued") == 3)
        stack.kill("planner-0")
        stack.cli("resume", f"--label=batch={batch.name}")
        assert (one.wait(PATIENCE), other.wait(PATIENCE)) == (0, 0)
    assert batch.results() == ["succeeded"] * 5
    assert batch.tasks() == [f"Say <a> for {number}" for number in range(5)]


def test_a_changed_file_submits_only_what_is_new(stack, batch):
    batch.run("no,word\n007,é\n8,17.50\n", "--key=no")
    batch.spec = SPEC | {"goals": [{"task": "Now say <{{Word}}> for {{NO}}"}]}
    resaved = "\ufeffList\r\nWord\tNote\tNo\r\nc\t\t9\r\n17.50\tseen\t8\r\né\t\t007\r\n"
    dry = batch.run(resaved.encode("utf-16-le"), "--key=no", "--dry-run")
    assert [json.loads(line)["labels"]["batch-row"] for line in dry.stdout.splitlines()] == ["9"]
    batch.run(resaved.encode("utf-16-le"), "--key=no")
    done = ["Now say <c> for 9", "Say <17.50> for 8", "Say <é> for 007"]
    assert batch.tasks() == done

    mangled = "no;word\n7;é\n8;17,5\n"
    stopped = batch.run(mangled + "10;d\n", "--key=no", status=2).stderr
    assert "rows.csv:2: its values are not" in stopped and "rows.csv:3: its values" in stopped
    assert "submitted 0" in batch.run(mangled, "--key=no", "--accept-changes").stdout
    assert batch.results("edited") == ["true", "true"]
    for rows, flags in [("no,word\nNo. 8,17.50\n", ["--key=no"]), ("no,word\n8,17.50\n", [])]:
        assert 'no row has the key "8"' in batch.run(rows, *flags, status=2).stderr
    spec, batch.spec = batch.spec, SPEC | {"goals": [{"task": "Refund {{order}}"}]}
    assert "its values are not" in batch.run("order\n8\n", status=2).stderr
    batch.spec = spec
    assert batch.tasks() == done

    [name] = [one["name"] for one in batch.sessions() if one["spec"]["labels"]["batch-row"] == "9"]
    stack.cli("delete", name, "--yes")
    batch.run("no,word\n9,other\n", "--key=no", status=1)
    assert (batch.results(), batch.results("session")) == (["deleted"], [name])
    assert batch.tasks() == done[1:]


def test_the_request_id_of_a_row_never_changes(stack, batch):
    """Or a newer version would submit again what an older one did."""
    batch.name = "march"
    batch.run("no,word\n007,a\n")
    [session] = batch.sessions()
    known = "batch-a5314632e8f554dda8f66403b08c03a151f04b790ac6abaa0e24682b7079351b"
    assert session["name"] in stack.cli("request", known).stdout


def test_a_failed_row_runs_again_only_when_asked(stack, batch):
    rows = "no,word\n1,bad\n2,bad\n"
    for _ in range(2):
        assert "--retry-failed" in batch.run(rows, "--key=no", status=1).stdout
    assert batch.results("message") == ["'=No such vendor"] * 2
    first, second = batch.results("session")
    stack.cli("retry", first, "--task=Say <by hand>")
    batch.run("no,word\n1,bad\n2,good\n", "--key=no", "--retry-failed", "--results=out.jsonl")
    results = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [(one["line"], one["outcome"], one["session"]["retryOf"]) for one in results] == [
        (2, "succeeded", first),
        (3, "succeeded", second),
    ]
    assert batch.tasks()[2:] == ["Say <by hand>", "Say <good> for 2"]


def test_values_stay_text_and_a_taken_business_key_refuses_one_row(batch):
    value = """a'b "$(echo c)" `d`; .* \\ [e]"""
    checks = [
        {"command": {"run": "printf %s {{word}}", "output": {"equals": value}}},
        {"command": {"run": "printf %s {{word}}", "output": {"pattern": "^{{word}}$"}}},
    ]
    goal = {"task": "Go", "commits": True, "checks": checks}
    batch.spec = SPEC | {"goals": [goal], "business_key": "key {{no}}"}
    lines = [json.dumps({"no": number, "word": value}) + "\n" for number in (1, 2)]
    batch.run(lines[0])
    assert batch.results("verification") == ["checked"]
    batch.name = "second"
    batch.run("".join(lines), status=1)
    assert batch.results() == ["refused", "succeeded"]


def test_nothing_is_submitted_unless_all_is_well(batch):
    batch.spec = SPEC | {"labels": {"word": "{{word}}"}}
    rows = f"no,word\n1,a\n01,a\n2,\n1.2E+15,a\n3,{{{{secret:pin}}}}\n4,{'x' * 257}\n"
    faults = re.findall(r"rows.csv:(\d): (.*)", batch.run(rows, status=2).stderr)
    causes = ["also that of line 2", "--allow-empty word", "shortened", "placeholder", "256 bytes"]
    assert [line for line, _ in faults] == list("34567")
    assert all(cause in fault for cause, (_, fault) in zip(causes, faults, strict=True))
    quoted = {"task": "Go", "checks": [{"command": {"run": 'grep "{{word}}" f'}}]}
    for spec, flags, cause in [
        ({"goals": [quoted]}, [], "could become shell syntax"),
        ({"goals": [{"task": "Go"}]}, [], "every row would do the same"),
        ({"queue": {"concurrency_key": "{{no}}"}}, [], "{{no}} stands where no value"),
        ({"business_key": "{{word}}"}, [], "rows.csv:3: its business key"),
        ({}, ["--key=id"], 'rows.csv:1: no header has the column "id"'),
        ({}, ["--results=rows.csv"], "would be replaced"),
        ({}, ["--results=missing/out.csv"], "cannot write missing/out.csv"),
        ({}, ["--pool=missing"], "rows.csv:2: "),
    ]:
        batch.spec = SPEC | spec
        assert cause in batch.run("no,word\n1,a\n2,a\n", *flags, status=2).stderr
    vague = {"file": {"path": "f", "content": {"contains": "{{word}}"}}}
    batch.spec = {"goals": [{"task": "Go {{no}}", "checks": [vague]}]}
    refused = batch.run("no,word\n1,a\n2,\n", "--allow-empty=word", status=2)
    assert "rows.csv:3: a check would be empty" in refused.stderr
    assert not batch.sessions()


def test_a_terminal_gets_a_bar_and_a_wait_its_commands(stack, batch):
    batch.spec = SPEC | {"goals": [{"task": "Go", "checks": [{"question": "Is {{no}} in?"}]}]}
    terminal, device = pty.openpty()
    with batch.start("no\n7\n", stderr=device, text=True) as run:
        os.close(device)
        respond = next(line for line in run.stdout if "--yes" in line)
        assert b"\r\x1b[K[........................] 0/1, 1 under way" in os.read(terminal, 4096)
        stack.cli(*respond.split("#")[0].split()[1:])
        assert run.wait(PATIENCE) == 0
        assert "[1/1] line 2, 7: succeeded (checked)" in run.stdout.read()
    os.close(terminal)


def test_columns_fill_a_routine_that_was_saved_from_a_row(stack, shared, batch):
    app = LoggedApp(shared)
    goal = {"task": "Type <{{word}}>", "checks": [{"command": {"run": "true"}}]}
    batch.spec = {"goals": [goal], "verification": {"disabled": True}}
    batch.run("word\nabc\n", "--app", app.command)
    stack.cli("routine", "save", "typing", *batch.results("session"), "--param=text=abc")
    calls = len(stack.model_requests())

    batch.name, batch.spec = "replayed", {"routine": {"name": "typing"}}
    assert "one line" in batch.run('text\nok\n"a\nb"\n', status=2).stderr
    batch.run("Text\n007\n")
    batch.run("Other\n007\nxy\n", "--value=text={{other}}", "--accept-changes")
    assert app.typed() == "abc007xy"
    assert len(stack.model_requests()) == calls
