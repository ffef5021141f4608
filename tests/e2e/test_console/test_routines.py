"""A routine's life on the command line, in Python, in the console and in the report."""

import csv
import io
import json
import shlex
import tarfile
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

import steadyhand
from product import eventually

from .helpers import colour_under_mark, entry

YELLOW = "#ffe119"
NUMBER = "--param=number=V-2041"


@dataclass
class Office:
    rig: object
    printed: Path
    desktop: dict
    first: str = ""

    def cli(self, *arguments, **options):
        return self.rig.stack.cli(*arguments, **options)

    def client(self):
        env = self.rig.stack.env
        addresses = env["STEADYHAND_PLANNER"], env["STEADYHAND_RECORDER"]
        return steadyhand.Client(*addresses, api_key=self.rig.key, ca="")

    def has_got(self, number):
        return eventually(lambda: self.printed.read_text().count(f"|{number}|17|"), number) == 1


@pytest.fixture(scope="module")
def office(running_rig):
    """The model has filled the form in once. It typed a note that the task does not hold."""
    printed, spec = running_rig.invoice()
    settle = {"firstChange": "0.15s", "quiet": "0.1s"}
    office = Office(running_rig, printed, spec["desktop"] | {"settle": settle})
    check = {"command": {"run": f"tail -n 1 {printed}", "output": {"equals": "|V-2041|17|"}}}
    office.first = running_rig.create(
        goals=[{"task": "Enter voucher V-2041", "checks": [check]}],
        desktop=spec["desktop"],
        verification={"disabled": True},
    )
    assert running_rig.ended(office.first)["state"] == "SESSION_STATE_SUCCEEDED"
    return office


def test_a_run_sends_only_what_was_given_and_mistakes_name_their_flag(office):
    run = ["run", "--dry-run", "--routine=voucher@2", "--value=note=", "--value=n=[a=b]"]
    assert json.loads(office.cli(*run, "--patience=2s").stdout) == {
        "routine": {
            "name": "voucher",
            "version": 2,
            "values": {"note": "", "n": "[a=b]"},
            "patience": "2s",
        }
    }
    save = ["routine", "save", "voucher", office.first]
    for arguments, words in [
        ([*run, "Do more"], "leave TASK out"),
        (["run", "--value=n=1", "Do it"], "need --routine"),
        (["run", "--routine=voucher@0"], "a number from 1"),
        (["routine", "delete", "voucher"], "which version"),
        ([*save, NUMBER], "--constant TEXT"),
        ([*save, "--param=number=V-9"], '--param: the session never typed "V-9"'),
        ([*save, "--ignore=1,2,3"], "--ignore takes X,Y,WxH"),
    ]:
        assert words in office.cli(*arguments, status=2).stderr


def test_a_routine_is_saved_run_and_replayed(office, tab):
    saved = office.cli("routine", "save", "voucher", office.first, NUMBER, "--constant=17").stdout
    assert '2. type "{{number}}"' in saved
    assert "--value NAME=VALUE" in office.cli("run", "--routine=voucher", status=2).stderr
    command = shlex.split(saved.splitlines()[-1].replace("=VALUE", "=V-31"))
    told = office.cli(*command[1:]).stdout
    assert office.has_got("V-31")
    for words in "Routine: voucher@1", '2. type "V-31"', "no model call":
        assert words in told
    assert "wait" not in told
    name = told.split()[1]
    rows = csv.DictReader(io.StringIO(office.cli("sessions", "--csv").stdout))
    assert [row["routine"] for row in rows if row["session"] == name] == ["voucher@1"]

    with tab.at(f"/{name}") as page:
        expect(page.locator(".session-header")).to_contain_text("routine voucher@1")
        entry(page, "5. Click").click()
        assert colour_under_mark(page.get_by_role("region", name="Step")) == YELLOW
        expect(entry(page, "Wait")).to_have_count(0)


def test_a_doubt_is_shown_and_its_repair_becomes_the_next_version(office, tmp_path, tab):
    with office.client() as client:
        with pytest.raises(steadyhand.UnexplainedText, match='"17"'):
            client.save_routine("mended", office.first, {"number": "V-2041"})
        client.save_routine("mended", office.first, {"number": "V-2041"}, constants=["17"])
        renamed = json.loads(json.dumps(office.desktop).replace("Submit", "Submit it"))
        result = client.run_routine(
            "mended",
            {"number": "V-7777"},
            patience=timedelta(seconds=0.3),
            spec={"desktop": renamed},
        )
        assert result.routine_doubt
        assert office.has_got("V-7777")
        told = office.cli("history", result.name).stdout
        assert "The routine stopped at step 1 of" in told
        office.cli(*shlex.split(told.splitlines()[-1])[1:])
        assert [each.version for each in client.routines("mended")] == [2, 1]
        assert client.routine("mended").parameters == {"number": "V-7777"}
        assert "mended@2" in office.cli("routine", "list").stdout

        office.cli("routine", "delete", "mended@1", "--yes")
        client.delete_routine("mended", 2)
        with pytest.raises(steadyhand.RoutineNotFound):
            client.routine("mended")
        steadyhand.Session(client, result.name).export(tmp_path / "evidence.tar")

    with tab.at(f"/{result.name}") as page:
        entry(page, "Handed over").click()
        step = page.get_by_role("region", name="Step")
        for words in result.routine_doubt, "As recorded", "As found":
            expect(step).to_contain_text(words)
        expect(step.locator(".screen[data-state=loaded]")).to_have_count(2)

    with tarfile.open(tmp_path / "evidence.tar") as archive, tab.context.new_page() as page:
        (report,) = [each for each in archive if each.name.endswith("report.html")]
        page.set_content(archive.extractfile(report).read().decode())
        expect(page.locator("#summary")).to_contain_text("mended@1")
        headings = page.get_by_role("list", name="Steps").get_by_role("heading")
        assert headings.all_text_contents()[:4] == [
            "Start",
            "Routine step 1",
            "Hand-over",
            "Step 1",
        ]
