"""What the tests of the Python client share."""

import contextlib
import json
import re
import shutil
import tempfile
import uuid
from pathlib import Path

import product
import steadyhand
from lossy_proxy import LossyProxy


class Logger:
    """A real application for a desktop, which writes down the input that it receives."""

    def __init__(self, folder, *options):
        self._log = folder / uuid.uuid4().hex
        self._log.touch()
        self._log.chmod(0o666)
        self.command = [str(folder / "input-logger"), f"--log={self._log}", *options]

    def spec(self, desktop=None, **fields):
        applications = [{"command": self.command}]
        return {"desktop": {"applications": applications, **(desktop or {})}, **fields}

    def lines(self, kind):
        return re.findall(rf"^{kind} (.*)$", self._log.read_text(), re.MULTILINE)

    def typed(self):
        return "".join(json.loads(line.split(" ", 2)[2]) for line in self.lines("key-down"))


class Rig:
    def __init__(self, stack, shared):
        self.stack = stack
        self._shared = shared

    def logger(self, *options):
        return Logger(self._shared, *options)

    def client(self, planner=None, recorder=None, **options):
        env = self.stack.env
        return steadyhand.Client(
            planner or env["STEADYHAND_PLANNER"],
            recorder or env["STEADYHAND_RECORDER"],
            **{"api_key": env["STEADYHAND_API_KEY"], "ca": "", **options},
        )

    @contextlib.contextmanager
    def lossy(self, **options):
        """Yields a proxy in front of the planner, and a client that calls through it."""
        with (
            LossyProxy(self.stack.env["STEADYHAND_PLANNER"]) as proxy,
            self.client(proxy.address, **options) as client,
        ):
            yield proxy, client


@contextlib.contextmanager
def start(script, config=""):
    with tempfile.TemporaryDirectory(prefix="steadyhand-shared-") as name:
        shared = Path(name)
        shared.chmod(0o755)
        shutil.copy(product.BIN / "input-logger", shared)
        with product.start(script, config, [f"--share={shared}", "--executors=2"]) as stack:
            yield Rig(stack, shared)
