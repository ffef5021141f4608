"""Memory caps, and gRPC calls that no client library checks or repeats."""

import contextlib
import os
import re
import resource
import subprocess
from pathlib import Path

import grpc
from google.protobuf import json_format, message_factory

from product import BIN, PATIENCE, running
from steadyhand.v1 import keys_pb2, planner_pb2, recorder_pb2
from test_gateway.helpers import free_address, listening_port

KIB, MIB = 1 << 10, 1 << 20
# Threads' stacks count too.
HEADROOM = 640 * MIB
METHODS = {
    method.name: method
    for file in (planner_pb2, recorder_pb2, keys_pb2)
    for service in file.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def cap_memory(pid):
    """From now on, the process fails to get more than `HEADROOM` beyond what it has."""
    # A sanitizer's own bookkeeping is many times that.
    if "STEADYHAND_SANITIZED" in os.environ:
        return
    used = int(re.search(r"VmData:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * KIB
    resource.prlimit(pid, resource.RLIMIT_DATA, (used + HEADROOM,) * 2)


def run_capped(stack, *arguments, **options):
    # Not by `preexec_fn`, whose fork can crash in this process's gRPC.
    cap = [] if "STEADYHAND_SANITIZED" in os.environ else ["prlimit", f"--data={HEADROOM}"]
    return stack.cli(*arguments, wrapper=cap, **options)


def request_of(method, fields=None):
    request = message_factory.GetMessageClass(METHODS[method].input_type)()
    return json_format.ParseDict(fields or {}, request, max_recursion_depth=200)


class Rpc:
    def __init__(self, planner, recorder, key):
        self._channels, self.key = (planner, recorder), key

    def using(self, key):
        return Rpc(*self._channels, key)

    def start(self, method, messages, **options):
        """Sends messages or their bytes. Returns the stream of answers."""
        described = METHODS[method]
        service = described.containing_service
        answer = message_factory.GetMessageClass(described.output_type)
        stream = self._channels[service.name != "Planner"].stream_stream(
            f"/{service.full_name}/{method}", response_deserializer=answer.FromString
        )
        sent = [each if isinstance(each, bytes) else each.SerializeToString() for each in messages]
        metadata = [("authorization", f"Bearer {self.key}"), *options.pop("metadata", ())]
        return stream(iter(sent), metadata=metadata, timeout=PATIENCE, **options)

    def call(self, method, /, **fields):
        (answer,) = self.start(method, [request_of(method, fields)])
        return answer

    def outcome(self, method, *messages, **options):
        """The name of the call's code, and its message."""
        answers = self.start(method, messages, **options)
        with contextlib.suppress(grpc.RpcError):
            list(answers)
        return answers.code().name, answers.details() or ""

    def attempt(self, method, /, **fields):
        return self.outcome(method, request_of(method, fields))

    def new_tenant(self, name):
        roles = [f"ROLE_{role}" for role in ("RUN", "READ", "APPROVE", "AUDIT", "ADMIN")]
        return self.using(self.call("CreateKey", tenant=name, owner="tester", roles=roles).secret)


def dial(address):
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    return grpc.insecure_channel(address, options)


@contextlib.contextmanager
def connect(stack, planner=None):
    with (
        dial(planner or stack.env["STEADYHAND_PLANNER"]) as to_planner,
        dial(stack.env["STEADYHAND_RECORDER"]) as to_recorder,
    ):
        yield Rpc(to_planner, to_recorder, stack.env["STEADYHAND_API_KEY"])


@contextlib.contextmanager
def other_planner(stack, *flags):
    """Yields the address of another planner for the stack, without desktops."""
    words = Path(f"/proc/{stack.pid('planner-0')}/cmdline").read_text().split("\0")
    command = [BIN / "steadyhand-planner", "--listen=127.0.0.1:0", f"--pool=none={free_address()}"]
    for flag in ("--journal", "--tls-dir"):
        command += [flag, words[words.index(flag) + 1]]
    with running([*command, *flags], env={}, stderr=subprocess.PIPE) as process:
        yield f"127.0.0.1:{listening_port(process)}"
