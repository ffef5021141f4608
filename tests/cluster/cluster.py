"""Drives the private cluster: kubectl, Helm, and a caller's pod in another namespace."""

import base64
import functools
import json
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CHART = ROOT / "helm/steadyhand"
NAMESPACE = "work"
CALLERS = "callers"
API_COMPONENTS = ["planner", "recorder", "gateway"]
# Generous, since a busy machine is several times slower than an idle one.
PATIENCE_SECONDS = 420

Json = dict[str, Any]
T = TypeVar("T")


class Failure(Exception):
    pass


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def expect_equal(found: object, wanted: object, what: str) -> None:
    expect(found == wanted, f"{what}:\n  wanted {wanted!r}\n  found  {found!r}")


def run(*command: str | Path, stdin: str = "", check: bool = True) -> str:
    """Returns the command's output, and without `check` its errors too."""
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, timeout=2 * PATIENCE_SECONDS
    )
    if not check:
        return done.stdout + done.stderr
    words = " ".join(map(str, command))
    expect(done.returncode == 0, f"{words}: status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def await_true(what: str, probe: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        expect(time.monotonic() < deadline, f"timed out waiting until {what}")
        time.sleep(1)
    return result


def refuse_other_clusters() -> None:
    expect(
        socket.gethostname() == "node" and (Path.home() / "containerd.toml").exists(),
        "These checks are only for the private node. Run ./dev cluster-test.",
    )


def kubectl(*arguments: str | Path, namespace: str = NAMESPACE, stdin: str = "") -> str:
    return run("kubectl", "--namespace", namespace, *arguments, stdin=stdin)


def get(*arguments: str) -> Json:
    return json.loads(kubectl("get", "--output=json", *arguments))


def pods(component: str = "", namespace: str = NAMESPACE) -> list[Json]:
    """The release's pods, the terminating ones included."""
    selector = f"app.kubernetes.io/component{'=' + component if component else '!=test'}"
    return get("pods", "--selector", selector, "--namespace", namespace)["items"]


def api_pods(namespace: str = NAMESPACE) -> list[Json]:
    return [pod for component in API_COMPONENTS for pod in pods(component, namespace)]


def name_of(item: Json) -> str:
    return item["metadata"]["name"]


def secret(name: str, namespace: str = NAMESPACE) -> dict[str, str]:
    data = get("secret", name, "--namespace", namespace)["data"]
    return {key: base64.b64decode(value).decode() for key, value in data.items()}


def generated_secrets() -> list[dict[str, str]]:
    names = ["admin-key", "planner-keys", "signing-key", "database", "ca"]
    names += [f"tls-{each}" for each in ("planner", "recorder", "executor", "public")]
    return [secret(f"steadyhand-{name}") for name in names]


def put(kind: str, name: str, data: dict[str, str], namespace: str = NAMESPACE) -> None:
    """Makes or replaces a Secret or a ConfigMap."""
    field = "stringData" if kind == "Secret" else "data"
    item = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, field: data}
    kubectl("apply", "--filename=-", namespace=namespace, stdin=json.dumps(item))


def helm(verb: str, *arguments: str | Path, values: Json | None = None) -> str:
    command = ["helm", verb, "steadyhand", "--namespace", NAMESPACE]
    given = [] if values is None else ["--values=-"]
    return run(
        *command, f"--timeout={PATIENCE_SECONDS}s", *arguments, *given, stdin=json.dumps(values)
    )


def await_end_of_old_pods(namespace: str = NAMESPACE) -> None:
    """A rollout does not wait for them, and they answer by the old values and then cut calls."""
    await_true(
        "the replaced pods are gone",
        lambda: not any("deletionTimestamp" in pod["metadata"] for pod in api_pods(namespace)),
    )


def upgrade(values: Json) -> None:
    helm("upgrade", CHART, "--wait", values=values)
    await_end_of_old_pods()


class Caller:
    """Runs programs in a pod of another namespace, which is given what the chart's notes name."""

    def __init__(self, key: str, namespace: str = NAMESPACE) -> None:
        self.key = key
        authority = secret("steadyhand-tls-public", namespace)["ca.crt"]
        self.environment = {
            "STEADYHAND_PLANNER": f"steadyhand-planner.{namespace}.svc.cluster.local:7410",
            "STEADYHAND_RECORDER": f"steadyhand-recorder.{namespace}.svc.cluster.local:7402",
            "STEADYHAND_CA": f"/tmp/{namespace}/ca.crt",
            "STEADYHAND_API_KEY": key,
        }
        self.write(self.environment["STEADYHAND_CA"], authority)

    def command(self, *words: str) -> list[str]:
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        enter = ["kubectl", "--namespace", CALLERS, "exec", "--stdin", "caller", "--"]
        return [*enter, "env", *variables, *words]

    def write(self, path: str, text: str) -> None:
        script = 'mkdir -p "${0%/*}" && cat >"$0"'
        run(*self.command("sh", "-c", script, path), stdin=text)

    def ask(self, *arguments: str, stdin: str = "") -> list[Json]:
        output = run(*self.command("steadyhand", *arguments, "--json"), stdin=stdin)
        return [json.loads(line) for line in output.splitlines()]

    def pools(self) -> list[Json]:
        return self.ask("pools")[0]["pools"]

    def executors(self, pool: str) -> list[str]:
        """The state of each, such as IDLE."""
        (found,) = (each for each in self.pools() if each["name"] == pool)
        return [
            each["state"].removeprefix("EXECUTOR_STATE_") for each in found.get("executors", [])
        ]

    def run_session(self, task: str, spec: Json) -> str:
        """Returns its name once it has succeeded."""
        (session,) = self.ask("run", "-f", "-", task, stdin=json.dumps(spec))
        expect_equal(session["state"], "SESSION_STATE_SUCCEEDED", task)
        return session["name"]

    def verify(self, session: str, public_key: str) -> None:
        """Exports the session, and checks that archive and the tenant's ledger."""
        self.write("/tmp/signing.pub", public_key)
        for command in (
            ["export", session, "--output=/tmp/evidence.tar"],
            ["verify", "/tmp/evidence.tar", "--public-key=/tmp/signing.pub"],
            ["ledger", "--check", "--public-key=/tmp/signing.pub"],
        ):
            run(*self.command("steadyhand", *command))

    def shell_outputs(self, session: str) -> list[str]:
        return [
            base64.b64decode(result.get("output", "")).decode()
            for event in self.ask("history", session)
            for result in event.get("batchFinished", {}).get("results", [])
            if "exitStatus" in result
        ]

    def shell(self, command: str, pool: str = "default") -> str:
        """Has a session of its own run the command, and returns what that printed."""
        spec = {"desktop": {"pool": pool}, "tools": {"enabled": ["computer", "shell"]}}
        (output,) = self.shell_outputs(self.run_session(f"<shell>{command}</shell>", spec))
        return output


@functools.cache
def admin() -> Caller:
    return Caller(secret("steadyhand-admin-key")["key"])


@functools.cache
def payroll() -> Caller:
    """A caller of a tenant of its own. Without `audit`, masking could hide a leak from a check."""
    flags = ["--tenant=payroll", "--owner=ledger", "--roles=run,read,audit"]
    return Caller(run(*admin().command("steadyhand", "keys", "create", *flags)).strip())
