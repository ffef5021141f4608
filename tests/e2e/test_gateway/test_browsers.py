"""What browsers meet: the console's files, cookies, tickets and origins."""

import base64
import contextlib
import json
import re
import signal
import subprocess
import time

from curl import Curl
from product import BIN, PATIENCE, ROOT, eventually, running

from .helpers import (
    CALLER,
    answers,
    new_key,
    replica,
    with_jar,
)

CONSOLE = ROOT / "services/gateway/console"
LINK = r"(http://127\.0\.0\.1:\d+)/#/(\S*)\?ticket=(\w+)"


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
