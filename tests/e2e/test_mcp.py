"""`steadyhand mcp`, driven by the official client and by bare lines, on a real stack."""

import base64
import contextlib
import json
import re
import signal
import subprocess

import anyio
import pytest
from mcp import Client, StdioServerParameters

import product
from logged_app import EntryApp, LoggedApp, png_size, shared_folder
from product import PATIENCE, eventually
from web_site import web_site

pytestmark = pytest.mark.anyio

SCRIPT = """
conversations:
  - match: Post
    turns:
      - calls: [{name: ask_question, input: {question: "Which vendor?"}}]
      - expect: Acme
        calls: [{name: type, input: {text: Acme}}, {name: key, input: {text: F9}}]
      - text: Posted.
  - match: Dawdle
    turns: [{calls: [{name: type, input: {text: d}}]}, {delay: 10m, text: Done.}]
  - match: Give up
    turns: [{calls: [{name: give_up, input: {reason: Locked}}]}]
  - turns: [{text: Done.}]
"""
CONFIG = "policy: {blocked_keys: Escape, approvals: {name: Posting, keys: F9}}"
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def shared():
    with shared_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def stack(shared):
    with product.start(SCRIPT, CONFIG, ["--share", shared, "--screen=1600x1000"]) as stack:
        yield stack


def connect(stack, *flags, mode="auto", env=None):
    program = str(product.BIN / "steadyhand")
    server = StdioServerParameters(command=program, args=["mcp", *flags], env=env or stack.env)
    return Client(server, mode=mode, read_timeout_seconds=PATIENCE)


async def call(client, tool, error=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == error, text_of(result)
    return result


def text_of(result):
    return result.content[0].text


def session_of(result):
    return re.search(r"sessions/\w+", text_of(result))[0]


def typing(text):
    return {"action": "type", "text": text}


def key(name):
    return {"action": "key", "text": name}


def launch(app):
    return {"action": "launch", "command": app.command}


def ending_of(stack, session):
    return eventually(lambda: "endTime" in (now := stack.get(session)) and now)["state"]


def approve(stack, session):
    stack.cli("respond", session, stack.get(session)["waits"][0]["id"], "--yes")


async def give_up_once(client, tool, arguments, condition):
    async with anyio.create_task_group() as calls:
        calls.start_soon(client.call_tool, tool, arguments)
        await anyio.to_thread.run_sync(eventually, condition)
        # The server answers while the call goes on.
        await client.session.send_ping()
        calls.cancel_scope.cancel()


class BareClient:
    def __init__(self, process):
        self.process = process

    def send(self, line):
        self.process.stdin.write((line if isinstance(line, str) else json.dumps(line)) + "\n")
        self.process.stdin.flush()

    def ask(self, line):
        self.send(line)
        return json.loads(self.process.stdout.readline())


@contextlib.contextmanager
def bare(stack, *flags):
    command = [product.BIN / "steadyhand", "mcp", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with product.running(command, env=stack.env, text=True, **pipes) as process:
        yield BareClient(process)


def request(method, id=0, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


@pytest.mark.parametrize("mode, revision", [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_a_desktop_opens_when_needed_and_is_released(stack, shared, mode, revision):
    app = LoggedApp(shared)
    async with connect(stack, "--app", app.command, f"--label=mode={mode}", mode=mode) as client:
        assert client.protocol_version == revision
        assert len((await client.list_tools()).tools) == 8
        assert stack.cli("sessions", f"--label=mode={mode}").stdout == "No sessions.\n"
        look = await call(client, "screenshot")
        assert png_size(base64.b64decode(look.content[1].data)) == (1280, 800)

        click = {"action": "left_click", "coordinate": [640, 400]}
        acted = await call(client, "act", actions=[click, {"action": "cursor_position"}])
        assert "(640, 400)" in text_of(acted) and acted.content[1].data != look.content[1].data
        await call(client, "act", actions=[typing("Žluť\n")])
        for action, cause in [
            (key("Escape"), "policy"),
            (click | {"coordinate": [1280, 0]}, "off the 1280x800 screen"),
            (click | {"button": "right"}, '"button"'),
            ({"action": "shell", "command": "id"}, "TOOL_SHELL"),
        ]:
            refused = await call(client, "act", error=True, actions=[typing("no"), action])
            assert cause in text_of(refused)
    assert app.inputs("button-down") == ["button-down 1 800 500 -"]
    assert app.typed() == "Žluť\n"
    assert ending_of(stack, session_of(look)) == "SESSION_STATE_CANCELLED"


async def test_input_without_an_answer_is_never_sent_again(stack, shared):
    app, gate = LoggedApp(shared), shared / "gate"
    flags = ["--app", app.command, "--tools=computer,shell"]
    async with connect(stack, *flags, mode="legacy") as client:
        session = session_of(await call(client, "screenshot"))
        pause = {"action": "shell", "command": f"until test -e {gate}; do sleep 0.1; done"}
        slow = [typing("x"), pause]
        await give_up_once(client, "act", {"actions": slow}, app.typed)
        # Once this is answered, the server has read the cancellation.
        await client.session.send_ping()
        gate.touch()
        again = text_of(await call(client, "act", error=True, actions=slow))
        assert "Nothing of this call was done" in again and re.search(r"done .* 1\. type", again)

        held = text_of(await call(client, "act", error=True, actions=[key("F9")]))
        assert "Waiting for an approval" in held and "Only a person" in held
        wait = int(stack.get(session)["waits"][0]["id"])
        await call(client, "answer_task", error=True, session=session, wait=wait, answer="yes")
        assert not app.inputs("key-down F9")
        approve(stack, session)
        assert re.search(r"done .* 1\. key", text_of(await call(client, "screenshot")))
        await call(client, "act", actions=[typing("!")])
    assert app.typed() == "x!"
    assert len(app.inputs("key-down F9")) == 1


async def test_a_desktop_that_idled_out_or_was_lost_is_not_replaced_silently(stack, shared):
    async with connect(stack, "--idle=100ms", "--label=idle=yes") as client:
        await client.call_tool("screenshot")
        listed = stack.cli("sessions", "--label=idle=yes", "--json").stdout
        ending_of(stack, json.loads(listed)["name"])
        assert "failed (idle)" in text_of(await call(client, "screenshot", error=True))

    app = LoggedApp(shared)
    async with connect(stack) as client:
        first = session_of(await call(client, "screenshot"))
        stack.kill("executor-0")
        assert "saw before was lost" in text_of(await call(client, "screenshot"))
        await call(client, "act", actions=[launch(app), typing("a")])
        stack.kill("executor-0")
        for _ in range(2):
            gone = await call(client, "act", error=True, actions=[typing("b")])
            assert "failed (desktop lost)" in text_of(gone)
        await call(client, "close_desktop")
        fresh = await call(client, "act", actions=[launch(app), typing("c")])
        assert "fresh desktop" in text_of(fresh) and session_of(fresh) != first
    assert app.typed() == "ac"


async def test_the_users_checks_grade_the_desktop(stack, tmp_path):
    spec = tmp_path / "spec.yaml"
    spec.write_text("goals: {checks: {file: {path: out, content: {equals: hi}}}}")
    async with connect(stack, "--only=desktop", "--tools=computer,shell", f"-f{spec}") as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["screenshot", "act", "observe", "close_desktop"]
        session = session_of(await call(client, "screenshot"))
        early = await call(client, "close_desktop", error=True, summary="Written")
        assert "stays open" in text_of(early)
        write = {"action": "shell", "command": "echo hi | tee out"}
        assert "> hi" in text_of(await call(client, "act", actions=[write]))
        assert "(checked)" in text_of(await call(client, "close_desktop", summary="Written"))
    assert stack.get(session)["result"]["message"] == "Written"


async def test_a_commit_in_doubt_is_no_plain_close(stack, tmp_path):
    spec = tmp_path / "spec.yaml"
    spec.write_text("goals: {task: Post, commits: true, checks: {file: {path: receipt}}}")
    async with connect(stack, f"-f{spec}") as client:
        await call(client, "screenshot")
        await call(client, "close_desktop")
        session = session_of(await call(client, "act", actions=[key("Return")]))
        stack.cli("cancel", session)
        ending_of(stack, session)
        gone = text_of(await call(client, "screenshot", error=True))
        assert "in doubt" in gone and "start over" not in gone
        await call(client, "close_desktop", error=True)
        await call(client, "act", actions=[key("Return")])
        assert "in doubt" in text_of(await call(client, "close_desktop", error=True))


async def test_a_task_that_was_cancelled_with_its_wait_is_not_restarted_unawares(stack):
    async with connect(stack, mode="legacy") as client:
        session = session_of(await call(client, "run_task", task="Post it"))
        async with anyio.create_task_group() as calls:

            async def give_up(*progress):
                calls.cancel_scope.cancel()

            calls.start_soon(client.call_tool, "wait_task", {"session": session}, None, give_up)
        await client.session.send_ping()
        again = await call(client, "run_task", error=True, task="Post it")
        assert "not started a second time" in text_of(again) and session_of(again) == session
        assert session_of(await call(client, "run_task", task="Post it")) != session


async def test_a_task_asks_its_client_but_only_a_person_approves(stack, shared):
    app = LoggedApp(shared)
    async with connect(stack, "--app", app.command) as client:
        asked = await call(client, "run_task", task="Post the invoice")
        assert "Which vendor?" in text_of(asked)
        session, wait = session_of(asked), asked.structured_content["wait"]
        held = await call(client, "answer_task", session=session, wait=wait, answer="Acme")
        assert "press F9" in text_of(held) and not held.structured_content["verified"]
        wait = held.structured_content["wait"]
        own = await call(client, "answer_task", error=True, session=session, wait=wait, answer="y")
        assert "Only a person" in text_of(own) and not app.inputs("key-down F9")
        approve(stack, session)
        facts = (await call(client, "wait_task", session=session)).structured_content
        assert (facts["state"], facts["verified"]) == ("succeeded", True)
        assert app.typed() == "Acme" and len(app.inputs("key-down F9")) == 1

        failed = await call(client, "run_task", error=True, task="Give up")
        assert "Locked" in text_of(failed) and not failed.structured_content["verified"]

    async with connect(stack, "--no-verify") as client:
        facts = (await call(client, "run_task", task="Rest")).structured_content
        assert (facts["state"], facts["verified"]) == ("succeeded", False)
        await call(client, "cancel_task", error=True, session=session)


async def test_a_long_task_reports_progress_and_can_be_stopped(stack, shared):
    app = LoggedApp(shared)
    async with connect(stack, "--app", app.command, mode="legacy") as client:
        await give_up_once(client, "run_task", {"task": "Dawdle"}, app.typed)
        again = await call(client, "run_task", error=True, task="Dawdle")
        assert "not started a second time" in text_of(again)
        assert again.structured_content["state"] == "cancelled"
        assert again.structured_content["input_sent"] and app.typed() == "d"

    progress = []

    async def note(count, total, message):
        progress.append(message)

    async with connect(stack, "--wait=500ms") as client:
        first, second = [session_of(await call(client, "run_task", task="Dawdle")) for _ in "12"]
        with anyio.fail_after(PATIENCE):
            while not progress:
                going = await client.call_tool("wait_task", {"session": second}, None, note)
                assert going.structured_content["state"] == "queued"
        assert progress[0] == "Waiting in the queue."
        await call(client, "cancel_task", session=first)
        assert ending_of(stack, first) == "SESSION_STATE_CANCELLED"
    assert ending_of(stack, second) == "SESSION_STATE_CANCELLED"


async def test_a_local_stack_starts_with_the_first_call(stack, shared):
    app = LoggedApp(shared)
    env = {name: stack.env[name] for name in ("PATH", "HOME")}
    flags = ["--local", "--executors=1", f"--share={shared}"]
    async with connect(stack, *flags, env=env) as client:
        await client.list_tools()
        assert not (stack.folder / ".local").exists()
        await call(client, "act", actions=[launch(app)])
        await call(client, "act", actions=[typing("here")])
    assert app.typed() == "here"


@pytest.mark.parametrize("farewell", ["signal", "closed output"])
def test_the_desktop_is_released_though_the_client_reads_nothing(stack, shared, farewell):
    with bare(stack, "--app", LoggedApp(shared, "--noise").command) as client:
        client.send(request("tools/call", name="screenshot"))
        # The picture is larger than the pipe, so the server is left in the middle of it.
        session = re.search(r"sessions/\w+", client.process.stdout.read(300))[0]
        if farewell == "signal":
            client.process.send_signal(signal.SIGTERM)
        else:
            client.process.stdout.close()
        assert client.process.wait(PATIENCE) == 0
    assert ending_of(stack, session) == "SESSION_STATE_CANCELLED"


def test_each_request_chooses_its_revision_and_bad_ones_get_errors(stack):
    newer = MODERN | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    with bare(stack) as client:
        found = client.ask(request("server/discover", _meta=MODERN))["result"]
        assert (found["resultType"], found["supportedVersions"]) == ("complete", ["2026-07-28"])
        for asked, given in [("2025-03-26", "2025-03-26"), ("2099-01-01", "2025-11-25")]:
            hello = client.ask(request("initialize", protocolVersion=asked))
            assert hello["result"]["protocolVersion"] == given
        client.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        assert client.ask(request("ping", "0")) == {"jsonrpc": "2.0", "id": "0", "result": {}}
        assert client.ask(request("tools/list", _meta=MODERN))["result"]["cacheScope"] == "private"
        batch = client.ask([request("ping", 1), request("tools/call", 2, name="close_desktop")])
        assert [answer["id"] for answer in batch] == [1, 2]
        for line, code in [
            ("{", -32700),
            ("[" * 100_000, -32700),
            ('"' + "x" * (2 << 20) + '"', -32600),
            ("7", -32600),
            (request("ping", id=1.5), -32600),
            (request("prompts/list"), -32601),
            (request("tools/call", name="approve"), -32602),
            (request("tools/call", name="act", arguments=[]), -32602),
            (request("server/discover"), -32602),
            (request("tools/list", _meta=newer), -32022),
        ]:
            assert client.ask(line)["error"]["code"] == code, str(line)[:80]
        client.process.stdin.close()
        assert client.process.stdout.read() == ""
        assert client.process.wait(PATIENCE) == 0


async def test_words_and_pages_are_reached_through_scaled_pictures(stack, shared):
    app = EntryApp(shared)
    with web_site() as site:
        flags = ["--base-url", site.origin, "--viewport=1500x800"]
        async with connect(stack, *flags) as client:
            refund = [
                {"action": "goto", "text": "/orders"},
                {"action": "fill", "target": "#order", "text": "7"},
                {"action": "click", "target": "text=Refund"},
                {"action": "accept"},
                {"action": "text", "target": "#news"},
            ]
            done = await call(client, "browser", actions=refund)
            assert "Refunded 7" in text_of(done)
            assert png_size(base64.b64decode(done.content[1].data))[0] == 1280
            # The square is at 300 to 360 on the page, which this point reaches only if scaled.
            await call(client, "browser", actions=[{"action": "click", "target": "270,270"}])
            assert site.refunds() == ["7", "square"]
            stray = await call(client, "browser", True, actions=[{"action": "back", "text": "x"}])
            assert "Nothing was sent" in text_of(stray)

            await call(client, "act", actions=[launch(app), {"action": "paste", "text": "Acme"}])
            seen = text_of(await call(client, "observe", words=True, rows=2, columns=2))
            x, y = map(int, re.search(r"around \((\d+), (\d+)\): Archive", seen).groups())
            click = {"action": "left_click", "target": "text=Archive"}
            planned = text_of(await call(client, "act", actions=[click], preview=True))
            at = list(map(int, re.search(r"click \((\d+), (\d+)\)", planned).groups()))
            assert at == pytest.approx([x, y], abs=3) and app.log.read_text() == ""
            await call(client, "act", actions=[{"action": "left_click", "coordinate": at}])
            assert app.archived() == "Acme\n"
