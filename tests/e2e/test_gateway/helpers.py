"""What the topics share: routes, keys, and further gateways for the same stack."""

import contextlib
import json
import socket
import subprocess
from dataclasses import dataclass

from curl import Curl
from product import BIN, eventually, running

GATEWAY = BIN / "steadyhand-gateway"
CALLER = "/v1/Planner/GetCaller"
CREATE = "/v1/Planner/CreateSession"
UPLOAD = "/v1/Planner/UploadFile"
TASK = {"goals": [{"task": "Nothing"}]}


def look(api, name):
    return api.call("Planner/Act", name=name, actions=[{"screenshot": {}}])


def new_key(api, *roles, tenant="default"):
    roles = [f"ROLE_{role}" for role in roles]
    return api.call("Keys/CreateKey", tenant=tenant, owner="tester", roles=roles)


def with_jar(curl, folder):
    return curl.using("", "--cookie", folder / "jar", "--cookie-jar", folder / "jar")


def answers(curl):
    with curl.open("/healthz") as pending:
        return pending.process.wait() == 0


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def metric(address, series):
    lines = Curl(f"http://{address}").ask("/metrics").body.decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(series + " "))


def listening_port(process):
    for line in process.stderr:
        if (entry := json.loads(line))["message"] == "listening":
            return entry["port"]
    raise AssertionError("it did not start")


def gateway_command(stack, **flags):
    flags = {
        "listen": "127.0.0.1:0",
        "planner": stack.env["STEADYHAND_PLANNER"],
        "recorder": stack.env["STEADYHAND_RECORDER"],
    } | flags
    return [GATEWAY, *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())]


@dataclass
class Replica:
    process: subprocess.Popen
    port: str
    api: Curl
    metrics: str

    def await_open(self, kind, count):
        series = f'steadyhand_http_open_requests{{kind="{kind}"}}'
        eventually(lambda: metric(self.metrics, series) == count, f"{count} open {kind}")


@contextlib.contextmanager
def replica(stack, env=None, **flags):
    """Another gateway for the stack's services."""
    metrics = free_address()
    command = gateway_command(stack, metrics_listen=metrics, **flags)
    with running(command, env=env or {}, stderr=subprocess.PIPE) as process:
        port = listening_port(process)
        api = Curl(f"http://127.0.0.1:{port}", stack.env["STEADYHAND_API_KEY"])
        yield Replica(process, port, api, metrics)
