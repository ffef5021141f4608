"""Drives a gateway with the real curl."""

import contextlib
import json
import subprocess
from dataclasses import dataclass, replace

from product import PATIENCE, running


def read_head(output):
    """Returns the status and the headers, by lower-case name, of what `curl -i` prints."""
    status = 100
    while status == 100:
        status = int(output.readline().split()[1])
        lines = iter(lambda: output.readline().decode().strip(), "")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
    return status, headers


@dataclass
class Answer:
    status: int
    headers: dict[str, str]
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def result(self):
        assert self.status == 200, self.body
        return self.json

    @property
    def refusal(self):
        """The status and the reason."""
        assert self.json["error"]["code"] == self.status
        return self.status, self.json["error"]["reason"]

    @property
    def message(self):
        return self.json["error"]["message"]


class Pending:
    """A request that is under way. What is not read of its answer stays unread."""

    def __init__(self, process):
        self.process = process
        self.status = self.headers = None

    def head(self):
        if self.status is None:
            self.status, self.headers = read_head(self.process.stdout)
        return self.status

    def answer(self):
        return Answer(self.head(), self.headers, self.process.stdout.read())

    def blocks(self):
        """Yields each event's fields. A comment is the field "" of a block."""
        assert self.head() == 200, self.answer()
        assert self.headers["content-type"] == "text/event-stream"
        block = {}
        for line in self.process.stdout:
            if line == b"\n":
                yield block
                block = {}
            else:
                name, value = line.decode().rstrip("\n").split(": ", 1)
                block[name] = json.loads(value) if name == "data" else value

    def events(self):
        return (block for block in self.blocks() if "data" in block)


@dataclass(frozen=True)
class Curl:
    url: str
    key: str = ""
    flags: tuple[str, ...] = ()

    def using(self, key="", *flags):
        return replace(self, key=key, flags=self.flags + flags)

    @contextlib.contextmanager
    def open(self, path, *flags, headers=None):
        command = ["curl", "--disable", "--silent", "--include", "--no-buffer", "--globoff"]
        command += ["--noproxy", "*", "--max-time", str(PATIENCE), *self.flags, *flags]
        bearer = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        for name, value in (bearer | (headers or {})).items():
            command += ["--header", f"{name}: {value}"]
        with running([*command, self.url + path], stdout=subprocess.PIPE) as process:
            try:
                yield Pending(process)
            finally:
                # It may have been started with SIGINT ignored.
                process.kill()

    def ask(self, path, *flags, headers=None):
        with self.open(path, *flags, headers=headers) as pending:
            answer = pending.answer()
            assert pending.process.wait() == 0, "curl failed"
            return answer

    def post(self, path, body, headers=None):
        return self.ask(path, "--json", json.dumps(body), headers=headers)

    def call(self, method, **request):
        return self.post(f"/v1/{method}", request).result
