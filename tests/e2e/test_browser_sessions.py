"""Models at work in a real Chromium: as Claude's own toolset, and as functions for the others."""

import json
import tempfile
from pathlib import Path

import pytest

import product
from sdk_checks import check_request
from web_site import web_site

PIN, COOKIE, HEADER, TOKEN = "pin-4Zq8Lw", "cookie-9Xv2Tb", "header-7Rk5Nd", "token-3Hm6Yc"


def turns(call):
    """One job, with each call written by `call`."""

    def extra(name, **fields):
        return {"name": f"browser_{name}", "input": fields}

    def ref(pattern):
        return {"type": "ref", "ref": {"ref_of": pattern}}

    return [
        {"calls": [call("navigate", url="/long"), call("get_page_text")]},
        {
            "expect": {"contains": "To read on", "not_contains": "THE END"},
            "calls": [extra("read", what="text", offset=32000), call("navigate", url="/warning")],
        },
        {
            "expect": ["THE END", "Mind the period"],
            "calls": [extra("answer_dialog", accept=True), call("navigate", url="/away")],
        },
        {"expect": "policy", "calls": [call("new_tab"), call("javascript_exec", text="1")]},
        {
            "expect": ["tab_2", "switched off"],
            "calls": [call("navigate", url="/start"), call("read_page", filter="interactive")],
        },
        {
            "calls": [
                call("form_input", target=ref("textbox.*Customer"), value="Müller & Söhne"),
                call("form_input", target=ref("checkbox"), value=True),
                call("left_click", target=ref("textbox.*PIN")),
                call("type", text="{{secret:pin}}"),
                call("get_page_text"),
                call("read_page"),
                extra("read", what="html"),
            ]
        },
        {"expect": "PIN {{secret:pin}}", "calls": [call("list_tabs"), call("screenshot")]},
        {"calls": [call("left_click", target={"find": {"color": "#ff8000"}, "as": "xy"})]},
        {"expect": "Posted", "text": "It is posted."},
    ]


def member(name, **fields):
    return {"name": name, "toolset": "browser", "input": fields}


def function(name, **fields):
    return {"name": f"browser_{name}", "input": fields}


SCRIPT = {
    "conversations": [
        {"match": "Post it", "match_model": "claude", "turns": turns(member)},
        {"match": "Post it", "turns": turns(function)},
        {
            "match": "Ask first",
            "turns": [
                {"calls": [member("find", query="Post button")]},
                {"calls": [member("left_click", target={"ref": {"ref_of": "Post"}})]},
                {"text": "Done."},
            ],
        },
        {"turns": [{"text": "Done."}]},
    ]
}


@pytest.fixture(scope="module")
def stack():
    config = "pools: [{name: machines, capabilities: [computer]}]"
    variables = {"OPENAI_BASE_URL": "$MODEL/v1", "OPENAI_API_KEY": "stand-in-key"}
    with (
        tempfile.TemporaryDirectory() as bodies,
        product.start(json.dumps(SCRIPT), config, [], [f"--keep-bodies={bodies}"], variables) as up,
    ):
        up.bodies = Path(bodies)
        yield up


def posted(site):
    return {"page": {"url": {"equals": f"{site.origin}/erp/post"}, "selector": "h1"}}


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "gpt-6.1-sol"])
def test_a_model_posts_a_form_and_no_credential_reaches_it_or_the_record(stack, model):
    with web_site() as site:
        check = {"page": {"selector": "h1", "text": {"equals": "Invoice 7 is posted"}}}
        spec = json.dumps(
            {
                "goals": [{"task": f"Post it, as {COOKIE}", "checks": [posted(site), check]}],
                "model": {"id": model},
                "tools": {"enabled": ["browser"]},
                "desktop": {"max_image_size": {"width": 500, "height": 500}},
                "policy": {"urls": {"block": ["/admin"]}},
                "secrets": [
                    {"name": "pin", "value": PIN, "origin": site.origin},
                    {"name": "key", "value": HEADER},
                ],
                "browser": {
                    "base_url": f"{site.origin}/erp",
                    "entry_url": "/start",
                    "viewport": {"width": 1000, "height": 600},
                    "cookies": [{"url": site.origin, "name": "sid", "value": COOKIE}],
                    "headers": [
                        {"origin": site.origin, "name": "X-Key", "value": "Key {{secret:key}}"}
                    ],
                    "url_token": {"parameter": "once", "value": TOKEN},
                },
            }
        )
        session = json.loads(stack.cli("run", "--json", "-f", "-", input=spec).stdout)

    name = session["name"]
    assert session["result"].get("verification") == "VERIFICATION_CHECKED", session["result"]
    [post] = site.at("/erp/post")
    assert post.fields == {"customer": "Müller & Söhne", "pin": PIN, "urgent": "on"}
    assert (post.headers["cookie"], post.headers["x-key"]) == (f"sid={COOKIE}", f"Key {HEADER}")
    assert [request.fields for request in site.at("/erp/start")] == [{"once": TOKEN}, {}]
    assert site.at("/erp/away") and not site.at("/admin")

    results = [
        result
        for event in stack.events(name, "batchFinished")
        for result in event["batchFinished"]["results"]
    ]
    for result in results:
        assert result["frame"]["ofPage"] and result["duration"] and result["browser"]["url"], result
    assert {result["outcome"] for result in results} > {"OUTCOME_DONE"}

    sent = b""
    for file in stack.bodies.glob("*.json"):
        head, body = json.loads(file.read_text()), file.with_suffix(".body").read_bytes()
        file.unlink()
        check_request(head["api"], head["path"], body)
        sent += body
    assert (b'"browser_toolset_20260801"' in sent) == model.startswith("claude")
    stored = stack.cli("history", name, "--json").stdout.encode()
    for file in (stack.folder / "stack").rglob("*"):
        if file.parent.name in ("logs", "pg_wal") and file.is_file():
            stored += file.read_bytes()
    assert b"PIN {{secret:pin}}" in stored
    for value in (PIN, COOKIE, HEADER, TOKEN):
        assert value.encode() not in sent + stored


def test_an_approver_sees_the_page_and_a_false_claim_fails_its_page_check(stack):
    with web_site() as site:
        spec = {
            "tools": {"enabled": ["computer", "browser"]},
            "browser": {"entry_url": f"{site.origin}/erp/start"},
            "policy": {"approvals": [{"name": "Posting", "actions": ["click"]}]},
            "verification": {"disabled": True, "max_retries": 0},
        }
        name = stack.create(spec | {"goals": [{"task": "Ask first", "checks": [posted(site)]}]})
        [wait] = stack.wait(name, "waits")["waits"]
        assert wait["frame"]["ofPage"] and not site.at("/erp/post")
        stack.cli("respond", name, wait["id"], "--yes")
        assert stack.wait(name)["state"] == "SESSION_STATE_SUCCEEDED"
        assert len(site.at("/erp/post")) == 1

        check = {"page": {"title": {"equals": "Posted"}}}
        result = stack.wait(stack.create(spec | {"goals": [{"task": "Lie", "checks": [check]}]}))
        assert 'title is "Invoice"' in result["result"]["message"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("desktop: {pool: machines}", "lacks CAPABILITY_BROWSER"),
        ("{tools: {enabled: [shell]}, desktop: {pool: machines}}", "TOOL_SHELL"),
        ("{tools: {enabled: [computer]}, browser: {base_url: 'http://a.test'}}", "TOOL_BROWSER"),
        ("browser: {entry_url: /start}", "needs browser.base_url"),
        ("browser: {base_url: 'file:///etc'}", "HTTP or HTTPS"),
        ("browser: {base_url: 'http://me:word@a.test'}", "without a login"),
        ("browser: {viewport: {width: 800}}", "200 to 4096"),
        ("browser: {optional_actions: [javascript]}", "run_script"),
        ("browser: {headers: [{origin: 'http://a.test/', name: A, value: b}]}", "an origin"),
        (
            'browser: {headers: [{origin: "http://a.test", name: A, value: "b\\r\\nC: d"}]}',
            "control",
        ),
        ("browser: {cookies: [{url: 'http://a.test', name: a, value: 'b; c=d'}]}", "semicolon"),
        ("{browser: {base_url: 'http://a.test'}, policy: {urls: {block: a}}}", "breaks the policy"),
        (
            "{secrets: [{name: k, value: abcdef, origin: 'http://a.test'}], browser: {headers: "
            "[{origin: 'http://a.test.example', name: A, value: '{{secret:k}}'}]}}",
            "another origin",
        ),
    ],
)
def test_what_cannot_be_done_is_refused_at_creation(stack, spec, words):
    tools = [] if "tools" in spec else ["--tools=browser"]
    done = stack.cli("run", "Go", *tools, "-f", "-", input=spec, status=2)
    assert words in done.stderr
