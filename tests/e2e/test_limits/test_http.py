"""The gateway: heads, bodies, and clients that keep it waiting."""

import contextlib
import json
import socket

import pytest

from product import PATIENCE, eventually
from test_gateway.helpers import CALLER, CREATE, UPLOAD, replica

from .rig import KIB, MIB, cap_memory

LIST = "/v1/Recorder/ListSessions"
# With room for one stream and one call, a gateway has 131 threads.
MORE_THAN_THREADS = 140
# Below the 30 s after which it drops such clients in any case.
SOONER = ("--max-time", "25")


def connection(port):
    client = socket.socket()
    client.settimeout(PATIENCE)
    # So that little fills what lies between the two.
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, KIB)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
    client.connect(("127.0.0.1", int(port)))
    return client


def head_of_length(length):
    return "GET /healthz HTTP/1.0\r\nA: ".ljust(length - 4, "x") + "\r\n\r\n"


def head_with_headers(count):
    return "GET /healthz HTTP/1.0\r\n" + "A: b\r\n" * count + "\r\n"


@pytest.mark.parametrize(
    ("make", "limit"),
    [(head_of_length, 32 * KIB), (head_with_headers, 63)],
    ids=["bytes", "headers"],
)
def test_a_head(api, make, limit):
    def answer(amount):
        with connection(api.url.rpartition(":")[2]) as client:
            # Closing on a byte that it has not read, it would reset the connection.
            client.sendall(make(amount).encode()[: 32 * KIB])
            return client.makefile("rb").read().decode()

    assert answer(limit).startswith("HTTP/1.1 200")
    refusal = answer(limit + 1)
    assert refusal.startswith("HTTP/1.1 400") and f" {limit} " in refusal


@pytest.mark.parametrize(
    ("path", "start", "limit"),
    [(LIST, "{}", 6 * MIB), ("/auth/sign-in", '{"key": "KEY"}', 4 * KIB), (UPLOAD, "", 32 * MIB)],
)
def test_a_body(api, tmp_path, path, start, limit):
    def send(length):
        (tmp_path / "body").write_text(start.replace("KEY", api.key).ljust(length))
        return api.ask(path, "--json", f"@{tmp_path}/body")

    assert send(limit).status == 200
    refused = send(limit + 1)
    assert refused.refusal == (413, "BODY_TOO_LARGE")
    assert refused.message == f"the body has {limit + 1} bytes, and the limit is {limit}"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('{"spec": {"goals": [' + "{}," * 2_000_000 + "{}]}}", "more than 100000 values"),
        (
            "{'requestId': '\"', 'spec': {'goals': [" + "{}," * 2_000_000 + "{}]}}",
            "more than 100000 values",
        ),
        ('{"spec": {"goals": [' + "{}," * 100_000 + "{}]}}", "100000 values, at spec.goals"),
        ('{"spec": {"goals": ' + "[" * 200_000, "no valid CreateSessionRequest"),
    ],
    ids=["millions", "single quotes", "one too many", "deep"],
)
def test_the_shape_of_a_body(api, tmp_path, body, words):
    (tmp_path / "body").write_text(body)
    refused = api.ask(CREATE, "--json", f"@{tmp_path}/body")
    assert refused.status == 400 and words in refused.message


def test_commas_in_a_text_are_no_values(api, tmp_path):
    (tmp_path / "body").write_text(json.dumps({"filter": {"model": '",' * 400_000}}))
    assert api.ask(LIST, "--json", f"@{tmp_path}/body").status == 200


@pytest.fixture(scope="module")
def small(stack):
    with replica(stack, max_streams=1, max_calls=1) as gateway:
        cap_memory(gateway.process.pid)
        yield gateway


@pytest.mark.parametrize(
    "sent",
    [b"GET /healthz HTTP/1.1\r\nA: ", b"GET /openapi.json HTTP/1.1\r\n\r\n" * 20],
    ids=["half a head", "never reads"],
)
def test_slow_clients_cannot_hold_every_thread(small, sent):
    with contextlib.ExitStack() as scope:
        for _ in range(MORE_THAN_THREADS):
            scope.enter_context(connection(small.port)).sendall(sent)
        assert small.api.ask(CALLER, *SOONER).status == 200


def test_a_slow_body_gives_way_when_its_place_is_wanted(small):
    with connection(small.port) as slow:
        head = f"POST {CALLER} HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 2"
        small.await_open("calls", 0)
        slow.sendall(head.encode() + b"\r\n\r\n{")
        small.await_open("calls", 1)
        eventually(lambda: small.api.ask(CALLER).status == 200, "room for another call")
        refusal = slow.makefile("rb").read()
    assert refusal.startswith(b"HTTP/1.1 429") and b"so slowly" in refusal


def test_watchers_do_not_cut_off_the_slow_body_of_a_call(small):
    def begin(client, path, kind):
        small.await_open(kind, 0)
        head = [f"POST {path} HTTP/1.0", f"Authorization: Bearer {small.api.key}"]
        head += ["Content-Type: application/json", "Content-Length: 2", "", "{"]
        client.sendall("\r\n".join(head).encode())
        small.await_open(kind, 1)

    wait = "/v1/Planner/WaitSession"
    with connection(small.port) as slow, connection(small.port) as watcher:
        begin(slow, CALLER, "calls")
        begin(watcher, wait, "streams")

        # The watcher gives way only once it has become slow, and the other body is older.
        eventually(lambda: small.api.ask(wait).status != 429, "room for another watcher")
        slow.sendall(b"}")
        assert slow.makefile("rb").read().startswith(b"HTTP/1.1 200")
