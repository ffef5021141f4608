"""Routines on a real form in Chromium, judged by the inputs that the form reports."""

import json

import pytest

from product import eventually
from routine_rig import (
    FIRST,
    INPUTS,
    PIN,
    REPAIRED,
    RISING_PATIENCE,
    random_values,
    rig_with_routine,
)

VALUES = random_values(0)


@pytest.fixture(scope="module")
def rig():
    with rig_with_routine() as started:
        yield started


def test_with_other_values_at_another_place_it_waits_adapts_and_needs_no_model(rig):
    calls = len(rig.stack.model_requests())
    rig.replay_at_random(1, "slow and shifted")
    assert len(rig.stack.model_requests()) == calls


def test_a_last_screen_that_is_not_as_recorded_is_left_to_the_check(rig):
    for patience in RISING_PATIENCE:
        session = rig.run(FIRST, "shifted receipt", patience=patience)
        if rig.site.inputs == INPUTS:
            break
    rig.assert_replayed(session, FIRST)


def test_saving_accounts_for_every_typed_text(rig):
    read_off = rig.save("other", rig.first, constants=[])
    assert read_off.refusal == (400, "UNEXPLAINED_TEXT")
    assert '"4711"' in read_off.message and "EUR" not in read_off.message
    assert "never typed" in rig.save("other", rig.first, parameters={"x": "Ledger"}).message
    assert "told apart" in rig.save("other", rig.first, parameters={"a": "EUR", "b": "EUR"}).message
    goals = [{"task": "Post {{invoice}}"}, {"task": "And more"}]
    assert (
        "as many goals" in rig.save("other", rig.first, edit={"changes": {"goals": goals}}).message
    )

    routine = rig.api.call("Recorder/GetRoutine", name="invoice")
    assert len([step for step in routine["steps"] if "action" in step]) == 20
    assert routine["spec"]["goals"][0]["task"].startswith("Invoice {{invoice}} from {{vendor}} ")
    assert PIN not in json.dumps(routine)
    for values, cause in [
        ({"invoice": "1"}, "lacks"),
        (FIRST | {"extra": "1"}, "no parameter"),
        (FIRST | {"memo": "a\tb"}, "control"),
        (FIRST | {"memo": "{{secret:pin}}"}, "{{"),
    ]:
        spec = {"routine": {"name": "invoice", "values": values}}
        assert cause in rig.api.post("/v1/Planner/CreateSession", {"spec": spec}).message
    swollen = {"routine": {"name": "invoice", "values": FIRST}, "instructions": "{{memo}}" * 4097}
    assert "limit is 4096" in rig.api.post("/v1/Planner/CreateSession", {"spec": swollen}).message


# With how many of the right inputs the form gets first.
@pytest.mark.parametrize(
    ("drift", "sent"),
    [
        ("swapped fields", 0),
        ("filled field", 0),
        ("other size", 0),
        ("other window", 0),
        ("tab order", 3),
        ("error banner", 3),
        ("pop-up", 5),
        ("alert", 5),
        ("stolen focus", 5),
        ("signed out", 19),
        ("another record", 19),
        ("disabled button", 19),
    ],
)
def test_at_the_first_doubt_it_hands_over(rig, drift, sent):
    desktop = {"other size": {"size": "700,560"}, "other window": {"also": [["xterm"]]}}
    # Only other values make Tesseract read, which is slow. They are for drifts that add or change
    # a line, since that must not pass for a value's echo.
    values = VALUES if drift in ("error banner", "pop-up", "another record") else FIRST
    posted = len(rig.site.posted)
    session = rig.run_into(drift, sent, values, **desktop.get(drift, {}))
    assert rig.site.inputs == INPUTS[:sent], session.get("routineDoubt")
    assert len(rig.site.posted) == posted
    assert session["result"]["failureReason"] == "FAILURE_REASON_GAVE_UP"
    assert session["result"]["commit"] == ("COMMIT_IN_DOUBT" if sent else "COMMIT_NOT_COMMITTED")

    briefing = rig.stack.events(session["name"], "messageAdded")[0]["messageAdded"]["parts"]
    words = " ".join(part.get("text", "") for part in briefing)
    assert values["invoice"] in words and session["routineDoubt"] in words
    assert words.count("\n- ") == sent
    assert "image" in briefing[-1]


def test_a_repaired_run_with_scaled_screenshots_becomes_the_next_version(rig):
    values = VALUES | {"invoice": REPAIRED}
    smaller = {"width": 1024, "height": 640}
    repaired = rig.run_into("renamed button", 19, values, maxImageSize=smaller)
    assert repaired["state"] == "SESSION_STATE_SUCCEEDED" and repaired["routineDoubt"]
    assert rig.site.inputs == INPUTS
    assert rig.save("renamed", rig.first).result["version"] == 1
    second = rig.save("renamed", repaired["name"], parameters={}, constants=[]).result
    assert (second["version"], second["parameters"]) == (2, values)
    steps = rig.api.call("Recorder/GetRoutine", name="renamed")["steps"]
    assert [step["expect"]["frame"]["size"] for step in steps] == [smaller] * 21

    # It outlives its session.
    rig.api.call("Recorder/DeleteSession", name=repaired["name"])
    rig.api.call("Recorder/DeleteRoutine", name="renamed", version=1)
    listed = rig.api.call("Recorder/ListRoutines")["routines"]
    assert [(one["name"], one["version"]) for one in listed] == [("invoice", 1), ("renamed", 2)]
    later = random_values(2)
    rig.assert_replayed(rig.run(later, "renamed button", name="renamed", position=(333, 77)), later)


def approve_next_input(rig, name, last, sent):
    """Returns the last wait's id. A yes lapses if the window was drawn after the question."""

    def lapses():
        return json.dumps(rig.stack.events(name, "batchFinished")).count("REFUSAL_STALE_SCREEN")

    [wait] = rig.api.call("Planner/WaitSession", name=name, waitsAfter=last)["waits"]
    assert wait["kind"] == "WAIT_KIND_APPROVAL" and rig.site.inputs == INPUTS[:sent]
    last = wait["id"]
    before = lapses()
    rig.api.call("Planner/Respond", name=name, waitId=last, response={"decision": "DECISION_YES"})
    eventually(lambda: len(rig.site.inputs) > sent or lapses() > before)
    return last if len(rig.site.inputs) > sent else approve_next_input(rig, name, last, sent)


def test_policy_and_approvals_hold_and_a_killed_planner_repeats_no_step(rig):
    blocked = rig.run(VALUES, spec={"policy": {"blockedActions": ["press_keys"]}})
    assert "policy" in blocked["routineDoubt"] and rig.site.inputs == INPUTS[:2]

    rule = {"name": "keys", "actions": ["press_keys"]}
    name = rig.begin(VALUES, spec={"policy": {"approvals": [rule]}}, position=(300, 90))
    last = 0
    for sent in (2, 6, 10):
        last = approve_next_input(rig, name, last, sent)
    eventually(lambda: len(rig.site.inputs) >= 14)
    rig.stack.kill("planner-0")
    rig.assert_replayed(rig.wait(name), VALUES)
