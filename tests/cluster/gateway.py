"""Calls the gateway through its Service, and trusts only the CA that the chart's notes name."""

import contextlib
import http.client
import json
import re
import socket
import ssl
import time
from collections.abc import Iterator

from cluster import (
    NAMESPACE,
    PATIENCE_SECONDS,
    Failure,
    Json,
    expect,
    expect_equal,
    get,
    payroll,
    run,
    secret,
)

PORT = 7480


class Gateway:
    def __init__(self, key: str, namespace: str = NAMESPACE, tls: bool = True) -> None:
        self.key = key
        self.host = f"steadyhand-gateway.{namespace}.svc.cluster.local"
        # The node itself does not use the cluster's DNS.
        service = get("service", "steadyhand-gateway", "--namespace", namespace)
        self.address = service["spec"]["clusterIP"]
        authority = secret("steadyhand-tls-public", namespace)["ca.crt"]
        self.tls = ssl.create_default_context(cadata=authority) if tls else None

    @contextlib.contextmanager
    def open(
        self, path: str, body: Json | None = None, headers: dict[str, str] | None = None
    ) -> Iterator[http.client.HTTPResponse]:
        with contextlib.closing(http.client.HTTPConnection(self.host, PORT)) as connection:
            connection.sock = socket.create_connection((self.address, PORT), timeout=30)
            if self.tls:
                connection.sock = self.tls.wrap_socket(connection.sock, server_hostname=self.host)
            usual = {"Content-Type": "application/json", "Authorization": f"Bearer {self.key}"}
            method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, path, text, {**usual, **(headers or {})})
            yield connection.getresponse()

    def fetch(self, path: str, body: Json | None = None, status: int = 200) -> bytes:
        with self.open(path, body) as reply:
            content = reply.read()
            expect_equal(reply.status, status, f"{path}, which said {content[:500]!r}")
            return content

    def watch(self, session: str) -> list[Json]:
        """Its events over SSE. A stream that breaks is resumed, as a browser would."""
        events: list[Json] = []
        deadline = time.monotonic() + 2 * PATIENCE_SECONDS
        while time.monotonic() < deadline:
            last = {"Last-Event-ID": events[-1]["sequence"]} if events else {}
            with (
                contextlib.suppress(OSError, http.client.HTTPException),
                self.open(f"/v1/Planner/WatchSession?name={session}", headers=last) as reply,
            ):
                expect(reply.status in (200, 503), f"WatchSession answered {reply.status}")
                for fields in read_sse(reply):
                    if fields.get("event") == "end":
                        return events
                    if "id" in fields:
                        events.append(json.loads(fields["data"])["event"])
                    expect(time.monotonic() < deadline, f"{session} does not end")
            time.sleep(1)
        raise Failure(f"the stream of {session} never ended")


def read_sse(reply: http.client.HTTPResponse) -> Iterator[dict[str, str]]:
    fields: dict[str, str] = {}
    for line in reply:
        if line == b"\n":
            yield fields
            fields = {}
        else:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value


def expect_whole_history(events: list[Json], session: str) -> None:
    recorded = payroll().ask("history", session)
    found, wanted = ([event["sequence"] for event in each] for each in (events, recorded))
    expect_equal(found, wanted, f"the events of {session} over SSE")


def the_gateway_serves_the_console_and_asks_for_a_key() -> None:
    notes = run("helm", "get", "notes", "steadyhand", "--namespace", NAMESPACE)
    expect(f"Open the console at https://localhost:{PORT}" in notes, notes)
    stranger = Gateway("")
    expect_equal(json.loads(stranger.fetch("/healthz")), {"status": "ok"}, "health")
    page = stranger.fetch("/").decode()
    files = re.findall(r'(?:src|href)="\.?/?(console/[^"]+)"', page)
    expect("<title>Steadyhand" in page and files, page)
    for file in files:
        stranger.fetch(f"/{file}")
    for method in "Planner/ListPools", "Recorder/ListSessions":
        stranger.fetch(f"/v1/{method}", status=401)


def a_session_is_created_and_watched_over_http() -> None:
    gateway = Gateway(payroll().key)
    spec = {
        "goals": [{"task": "<shell>echo $((6 * 9))</shell>"}],
        "tools": {"enabled": ["TOOL_COMPUTER", "TOOL_SHELL"]},
    }
    session = json.loads(gateway.fetch("/v1/Planner/CreateSession", {"spec": spec}))["name"]
    expect_whole_history(gateway.watch(session), session)
    expect_equal(payroll().shell_outputs(session), ["54\n"], "the session's output")
    newest = json.loads(gateway.fetch("/v1/Recorder/ListSessions"))["sessions"][0]
    expect_equal((newest["name"], newest["state"]), (session, "SESSION_STATE_SUCCEEDED"), "newest")
