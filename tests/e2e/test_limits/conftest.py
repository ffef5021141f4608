"""The stack under its memory cap, and the check that it outlives every test."""

import base64
import socket

import pytest

import product
from curl import Curl

from .rig import cap_memory, connect

SERVICES = ("planner-0", "recorder", "gateway")


@pytest.fixture(scope="package")
def receiver():
    """The one address that webhooks may go to."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(product.PATIENCE)
        yield server


@pytest.fixture(scope="package")
def stack(receiver, tmp_path_factory):
    key = tmp_path_factory.mktemp("webhooks") / "key"
    key.write_bytes(b"whsec_" + base64.b64encode(bytes(32)))
    host = f"127.0.0.1:{receiver.getsockname()[1]}"
    config = f"webhooks: {{allowed_hosts: ['{host}'], signing_key_file: '{key}'}}"
    with product.start(config=config) as started:
        for service in SERVICES:
            cap_memory(started.pid(service))
        yield started


@pytest.fixture(scope="package")
def rpc(stack):
    with connect(stack) as connected:
        yield connected


@pytest.fixture(scope="package")
def paused(rpc):
    """A tenant whose sessions stay in the queue."""
    tenant = rpc.new_tenant("paused")
    tenant.call("PauseQueue")
    return tenant


@pytest.fixture(scope="package")
def direct(rpc):
    return rpc.call("CreateSession", spec={"mode": "MODE_DIRECT"}).name


@pytest.fixture(scope="package")
def predicting(rpc):
    return rpc.call("CreateSession", spec={"mode": "MODE_PREDICT"}).name


@pytest.fixture
def api(stack):
    return Curl(stack.env["STEADYHAND_GATEWAY"], stack.env["STEADYHAND_API_KEY"])


@pytest.fixture(autouse=True)
def the_same_services_still_answer(stack, rpc):
    before = [stack.pid(service) for service in SERVICES]
    yield
    assert rpc.call("GetCaller").owner == "bootstrap"
    assert rpc.attempt("GetRetention") == ("OK", "")
    with product.NO_PROXY.open(stack.env["STEADYHAND_GATEWAY"] + "/healthz") as answer:
        assert answer.status == 200
    assert [stack.pid(service) for service in SERVICES] == before
