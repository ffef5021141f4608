"""The whole product on loopback, as `steadyhand up` starts it, with the stand-in for its model."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("STEADYHAND_TEST_BIN", ROOT / "build" / "bin"))
PATIENCE = 90
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def eventually(probe, what="the condition"):
    """Returns the first true value of `probe()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


@contextlib.contextmanager
def running(command, **options):
    process = subprocess.Popen(command, **{"stdin": subprocess.DEVNULL, **options})
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(30)
        process.kill()
        process.wait()


@dataclass
class Product:
    folder: Path
    # For a client: the stack's variables, and of ours only PATH.
    env: dict[str, str]
    model_url: str = ""

    def with_key(self, key):
        """The same stack, as another caller."""
        return Product(self.folder, self.env | {"STEADYHAND_API_KEY": key})

    def cli(self, *arguments, status=0, wrapper=(), **options):
        done = subprocess.run(
            [*wrapper, BIN / "steadyhand", *arguments],
            env=self.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            **options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def post(self, path, body):
        request = urllib.request.Request(
            self.env["STEADYHAND_GATEWAY"] + path,
            json.dumps(body).encode(),
            {
                "Authorization": "Bearer " + self.env["STEADYHAND_API_KEY"],
                "Content-Type": "application/json",
            },
        )
        with NO_PROXY.open(request, timeout=PATIENCE) as answer:
            return json.load(answer)

    def model_requests(self):
        log = self.folder / "model.log"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def create(self, spec):
        """Starts a session with short waits for the screen, and returns its name."""
        desktop = {"settle": {"first_change": "30ms", "quiet": "10ms"}} | spec.get("desktop", {})
        text = json.dumps(spec | {"desktop": desktop})
        strict = self.cli("run", "--dry-run", "-f", "-", input=text).stdout
        return self.post("/v1/Planner/CreateSession", {"spec": json.loads(strict)})["name"]

    def get(self, name):
        return json.loads(self.cli("get", name, "--json").stdout)

    def wait(self, name, until="endTime"):
        """The session, once it has the field `until` or has ended."""

        def probe():
            time.sleep(0.1)
            # A planner may be starting again.
            with contextlib.suppress(urllib.error.HTTPError):
                session = self.post("/v1/Planner/GetSession", {"name": name})
                return session.get(until) or session.get("endTime")

        eventually(probe, f"{until} of {name}")
        return self.get(name)

    def events(self, name, kind):
        """The session's events of a kind such as "modelReplied"."""
        lines = self.cli("history", name, "--json").stdout.splitlines()
        return [event for event in map(json.loads, lines) if kind in event]

    def pid(self, process):
        """That of one of the stack's processes, such as "planner-0"."""
        file = self.folder / "stack" / "run" / f"{process}.pid"
        # A process that was started again may answer before its file is written.
        eventually(file.exists, file.name)
        pid = int(file.read_text())
        assert pid > 1
        return pid

    def kill(self, process):
        """The stack starts it again."""
        os.kill(self.pid(process), signal.SIGKILL)


@contextlib.contextmanager
def start(
    script="conversations: [{turns: [{text: Done.}]}]",
    config="",
    flags=(),
    model_flags=(),
    variables=None,
):
    """`script` is the stand-in's, `config` the planner's, and `flags` go to `steadyhand up`.

    In `config` and in the planner's further `variables`, $MODEL stands for the stand-in's URL.
    """
    with contextlib.ExitStack() as scope:
        folder = Path(scope.enter_context(tempfile.TemporaryDirectory(prefix="steadyhand-")))
        # PostgreSQL and the desktops run as other users.
        folder.chmod(0o755)
        (folder / "script.yaml").write_text(script)
        env = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(folder), "LANG": "C.UTF-8"}
        model = scope.enter_context(
            running(
                [
                    BIN / "steadyhand-stand-in-model",
                    "--script=script.yaml",
                    "--log=model.log",
                    *model_flags,
                ],
                cwd=folder,
                env=env,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        url = model.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:"), "the stand-in did not start"
        timers = "" if "timers:" in config else "timers: {model_backoff: 5ms}\n"
        (folder / "planner.yaml").write_text(timers + config.replace("$MODEL", url))
        given = {"ANTHROPIC_BASE_URL": "$MODEL", "ANTHROPIC_API_KEY": "stand-in-key"} | (
            variables or {}
        )
        subprocess.run([BIN / "blank-database", folder / "stack" / "postgres"], check=True)
        stack = scope.enter_context(
            running(
                [BIN / "steadyhand", "up", "--dir=stack", "--config=planner.yaml", *flags],
                cwd=folder,
                stdout=subprocess.DEVNULL,
                env=env | {name: value.replace("$MODEL", url) for name, value in given.items()},
            )
        )
        ready = folder / "stack" / "env"
        eventually(lambda: ready.exists() or stack.poll() is not None, "the stack")
        lines = ready.read_text().splitlines()
        yield Product(folder, env | dict(line.split("=", 1) for line in lines), url)
