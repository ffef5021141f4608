"""The whole product on loopback, as `steadyhand up` starts it, with the stand-in for its model."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("STEADYHAND_TEST_BIN", ROOT / "build" / "bin"))
PATIENCE = 90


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

    def cli(self, *arguments, status=0, **options):
        done = subprocess.run(
            [BIN / "steadyhand", *arguments],
            env=self.env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            **options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def model_requests(self):
        log = self.folder / "model.log"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def kill(self, process):
        """Kills one of the stack's processes, such as "planner-0". The stack starts it again."""
        pid = int((self.folder / "stack" / "run" / f"{process}.pid").read_text())
        assert pid > 1
        os.kill(pid, signal.SIGKILL)


@contextlib.contextmanager
def start(script="conversations: [{turns: [{text: Done.}]}]", config="", flags=()):
    """`script` is the stand-in's, `config` the planner's, and `flags` go to `steadyhand up`."""
    with contextlib.ExitStack() as scope:
        folder = Path(scope.enter_context(tempfile.TemporaryDirectory(prefix="steadyhand-")))
        # PostgreSQL and the desktops run as other users.
        folder.chmod(0o755)
        (folder / "script.yaml").write_text(script)
        (folder / "planner.yaml").write_text("timers: {model_backoff: 5ms}\n" + config)
        env = {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(folder), "LANG": "C.UTF-8"}
        model = scope.enter_context(
            running(
                [BIN / "steadyhand-stand-in-model", "--script=script.yaml", "--log=model.log"],
                cwd=folder,
                env=env,
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        url = model.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:"), "the stand-in did not start"
        stack = scope.enter_context(
            running(
                [BIN / "steadyhand", "up", "--dir=stack", "--config=planner.yaml", *flags],
                cwd=folder,
                env=env | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "stand-in-key"},
            )
        )
        variables = folder / "stack" / "env"
        eventually(lambda: variables.exists() or stack.poll() is not None, "the stack")
        lines = variables.read_text().splitlines()
        yield Product(folder, env | dict(line.split("=", 1) for line in lines))
