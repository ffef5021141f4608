"""The public gRPC ports: a message's size and shape, and how much a tenant may ask at once."""

import concurrent.futures
from subprocess import PIPE

import grpc
import pytest

from product import BIN, PATIENCE, eventually, running

from .rig import KIB, MIB, connect, other_planner, request_of


def field(number, content):
    """The encoding of a field that has a length."""
    length, head = len(content), bytearray([number << 3 | 2])
    while length > 127:
        head.append(length & 127 | 128)
        length >>= 7
    return bytes([*head, length]) + content


def test_a_message_has_4_mib(rpc):
    # A field's own head takes five bytes.
    assert rpc.outcome("UploadFile", field(1, bytes(4 * MIB - 5))) == ("OK", "")
    for method in ("UploadFile", "ListSessions"):
        code, message = rpc.outcome(method, field(1, bytes(4 * MIB - 4)))
        assert code == "RESOURCE_EXHAUSTED" and "4194305 vs. 4194304" in message


def test_a_message_beyond_the_memory_is_cut_off(stack):
    with connect(stack) as own:
        code, _ = own.using("wrong").outcome("GetCaller", bytes(700 * MIB))
    assert code == "RESOURCE_EXHAUSTED"


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_nothing_is_unpacked(rpc, compression):
    code, message = rpc.outcome("GetCaller", bytes(5 * MIB), compression=compression)
    assert code == "UNIMPLEMENTED" and "disabled" in message


def test_headers_have_8_kib(stack):
    request = request_of("GetCaller")
    # On a connection of its own, since gRPC may close that too.
    with connect(stack) as rpc:
        assert rpc.outcome("GetCaller", request, metadata=[("note", "x" * 7 * KIB)]) == ("OK", "")
        code, _ = rpc.outcome("GetCaller", request, metadata=[("note", "x" * 8 * KIB)])
        assert code in ("RESOURCE_EXHAUSTED", "UNAVAILABLE")


@pytest.mark.parametrize(
    ("method", "message", "place"),
    [
        ("CreateSession", field(1, field(1, b"") * 2_000_000), "spec.goals"),
        ("CreateSession", field(1, field(1, b"") * 2_000_000)[:-1], "spec.goals"),
        ("ListEvents", field(4, b"") * 2_000_000, "kinds"),
        ("CreateKey", field(3, b"\1" * 4_000_000), "roles"),
        ("WatchSession", field(15, b"") * 2_000_000, "(unknown field)"),
    ],
    ids=["messages", "cut off", "texts", "numbers", "unknown"],
)
def test_millions_of_values_are_refused_before_they_are_built(rpc, method, message, place):
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        outcomes = set(pool.map(lambda _: rpc.outcome(method, message), range(6)))
    words = f"the {method}Request has more than 100000 values, at {place}"
    assert outcomes == {("INVALID_ARGUMENT", words)}


def test_a_file_has_32_mib(rpc):
    pieces = [field(1, bytes(MIB))] * 32
    assert rpc.outcome("UploadFile", *pieces) == ("OK", "")
    code, message = rpc.outcome("UploadFile", *pieces, field(1, b"x"))
    assert code == "INVALID_ARGUMENT" and "32 MiB" in message


def test_a_tenants_streams_leave_room_for_its_calls_and_for_others(stack, rpc):
    with other_planner(stack, "--max-streams=2") as address, connect(stack, address) as small:
        watches = []

        def watch(number):
            home = rpc.new_tenant(f"watcher-{number}")
            home.call("PauseQueue")
            name = home.call("CreateSession", spec={"mode": "MODE_DIRECT"}).name
            tenant = small.using(home.key)
            for _ in range(2 if number < 2 else 0):
                watches.append(
                    tenant.start("WatchSession", [request_of("WatchSession", {"name": name})])
                )
                next(watches[-1])
            assert tenant.call("GetSession", name=name).name == name
            return lambda: tenant.attempt("WaitSession", name=name, timeout="0s")

        for number, words in enumerate(
            ["the tenant has 2", "the tenant has 2", "all tenants have 4"]
        ):
            wait = watch(number)
            code, message = wait()
            assert code == "RESOURCE_EXHAUSTED" and words in message and "--max-streams" in message
        watches.pop().cancel()
        eventually(lambda: wait() == ("OK", ""), "the place of a stream that was closed")


def test_watchers_cannot_keep_a_person_from_the_controls(stack, rpc):
    home = rpc.new_tenant("watched")
    home.call("PauseQueue")
    name = home.call("CreateSession", spec={"mode": "MODE_DIRECT"}).name
    with other_planner(stack, "--max-streams=1") as address, connect(stack, address) as small:
        tenant = small.using(home.key)
        watch = tenant.start("WatchSession", [request_of("WatchSession", {"name": name})])
        next(watch)
        assert tenant.attempt("WaitSession", name=name, timeout="0s")[0] == "RESOURCE_EXHAUSTED"
        # Only a call that was let in learns that there is no such session.
        for method in "TakeControls", "SendInput", "ReturnControls":
            assert tenant.attempt(method, name="sessions/absent")[0] == "NOT_FOUND"
        watch.cancel()


def test_a_tenant_has_a_rate(stack, paused):
    with other_planner(stack, "--max-rate=1") as address, connect(stack, address) as slow:
        assert [slow.attempt("GetCaller") for _ in range(10)] == [("OK", "")] * 10
        _, message = eventually(lambda: (it := slow.attempt("GetCaller"))[0] != "OK" and it)
        assert "1 calls a second" in message and "--max-rate" in message
        assert slow.using(paused.key).attempt("GetCaller") == ("OK", "")
        eventually(lambda: slow.attempt("GetCaller") == ("OK", ""), "the next second")


def test_the_command_line_waits_for_room(stack, rpc):
    home = rpc.new_tenant("patient")
    home.call("PauseQueue")
    name = home.call("CreateSession", spec={"mode": "MODE_DIRECT"}).name
    with other_planner(stack, "--max-streams=1") as address, connect(stack, address) as small:
        held = small.using(home.key).start(
            "WatchSession", [request_of("WatchSession", {"name": name})]
        )
        next(held)
        env = stack.env | {"STEADYHAND_PLANNER": address, "STEADYHAND_API_KEY": home.key}
        command = [BIN / "steadyhand", "watch", name, "--json"]
        with running(command, env=env, stdout=PIPE, stderr=PIPE, text=True) as watcher:
            assert "Reconnecting" in watcher.stderr.readline()
            held.cancel()
            home.call("CancelSession", name=name)
            assert "SESSION_STATE_CANCELLED" in watcher.communicate(timeout=PATIENCE)[0]
