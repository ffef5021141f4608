"""What sessions on one key share, the fallback model, and effort by goal."""

import json

import pytest

import product
from logged_app import LoggedApp, shared_folder
from long_session import seconds

SCRIPT = """
conversations:
  - {match: Slow, turns: [{text: Done., delay: 400ms}]}
  - {match: Trip, turns: [{text: Done., faults: [{status: 429, headers: {retry-after: 3}}]}]}
  - match: Outage
    match_model: sonnet
    turns:
      - {text: I type the first half., calls: [{name: type, input: {text: a}}]}
      - {faults: [{status: 529, times: forever}]}
  - match: Outage
    match_model: opus
    turns: [{}, {calls: [{name: type, input: {text: b}}]}, {text: Done.}]
  - match: I type the first half.
    turns: [{calls: [{name: type, input: {text: c}}]}, {text: Done.}]
  - turns: [{text: Done., repeat: forever}]
verifications:
  - match: Second
    turns: [{calls: [{name: report_verdict, input: {holds: false, finding: Not yet.}}]}]
"""
CONFIG = """
providers:
  - {name: narrow, api: anthropic, base_url: $MODEL, api_key: stand-in-key, max_concurrent_calls: 1}
  - {name: openai, base_url: $MODEL, api_key: stand-in-key}
models: [{id: claude-sonnet-5-6, fallback: claude-opus-5-6}]
"""
UNVERIFIED = {"verification": {"disabled": True}}


@pytest.fixture(scope="module")
def stack():
    with (
        shared_folder() as shared,
        product.start(
            SCRIPT, CONFIG, ["--share", shared, "--screen=640x480", "--executors=3"]
        ) as running,
    ):
        running.shared = shared
        yield running


def succeeds(stack, name):
    session = stack.wait(name)
    assert session["state"] == "SESSION_STATE_SUCCEEDED", session["result"]


def requests_about(stack, words):
    return [entry for entry in stack.model_requests() if words in entry["body"]]


def test_no_more_calls_run_at_a_time_than_the_provider_is_given(stack):
    spec = {"goals": [{"task": "Slow"}], "model": {"id": "narrow/claude-sonnet-5-6"}}
    for name in [stack.create(spec | UNVERIFIED) for _ in range(3)]:
        succeeds(stack, name)
    assert [entry["concurrent"] for entry in requests_about(stack, "Slow")] == [1, 1, 1]


def test_one_sessions_429_holds_back_the_others_on_its_key(stack):
    first = stack.create({"goals": [{"task": "Trip"}]} | UNVERIFIED)
    product.eventually(lambda: stack.events(first, "modelCallFailed"))
    succeeds(stack, stack.create({"goals": [{"task": "Bystander"}]} | UNVERIFIED))
    succeeds(stack, first)
    refused, held = (requests_about(stack, task)[0]["time"] for task in ("Trip", "Bystander"))
    assert seconds(held) - seconds(refused) >= 3


@pytest.mark.parametrize(("fallback", "typed"), [("", "ab"), ("gpt-6.1-sol", "ac")])
def test_a_fallback_takes_over_in_an_outage_and_repeats_nothing(stack, fallback, typed):
    app = LoggedApp(stack.shared)
    name = stack.create(
        {
            "goals": [{"task": f"Outage {fallback}"}],
            "model": {"fallback_id": fallback},
            "desktop": {"applications": [{"command": app.command.split()}]},
        }
    )
    succeeds(stack, name)
    assert app.typed() == typed
    assert len(stack.events(name, "modelCallFailed")) == 3
    [change] = stack.events(name, "modelChanged")
    last = stack.events(name, "modelReplied")[-1]["modelReplied"]
    assert (
        last["call"]["model"] == change["modelChanged"]["model"] == (fallback or "claude-opus-5-6")
    )


def test_effort_and_thinking_follow_the_goal_and_rise_after_a_failed_verification(stack):
    spec = {
        "goals": [{"task": "First"}, {"task": "Second", "effort": "medium"}],
        "model": {"id": "claude-opus-5", "effort": "low", "thinking": "disabled"},
        "verification": {"max_retries": 1, "retry_effort": "max", "retry_thinking": "adaptive"},
    }
    stack.wait(stack.create(spec))
    acting = [entry for entry in requests_about(stack, "First") if "give_up" in entry["body"]]
    assert [
        (body["output_config"]["effort"], body["thinking"]["type"])
        for body in (json.loads(entry["body"]) for entry in acting)
    ] == [("low", "disabled"), ("medium", "disabled"), ("max", "adaptive")]

    spec["goals"][0]["effort"] = "max"
    refusal = stack.cli("run", "-f", "-", input=json.dumps(spec), status=2).stderr
    assert "goals[0].effort: above high" in refusal


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "gpt-6.1-sol"])
def test_rate_headers_keep_sessions_from_being_refused(model):
    script = """
rate_limit: {requests: 3, period: 1s}
conversations: [{turns: [{calls: [screenshot], repeat: 5}, {text: Done.}]}]"""
    with product.start(script, CONFIG, ["--screen=640x480", "--executors=2"]) as stack:
        spec = {"goals": [{"task": "Hurry"}], "model": {"id": model}} | UNVERIFIED
        for name in [stack.create(spec) for _ in range(2)]:
            succeeds(stack, name)
        statuses = [entry["status"] for entry in stack.model_requests()]
        # Without the headers, most calls would be refused once. Their figures are rounded.
        assert statuses.count(200) == 12
        assert statuses.count(429) <= 1
