"""An auditor's view of a stack, and the means to tamper with its archives and its database."""

import contextlib
import io
import subprocess
import tarfile
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

import console_rig
import product

Members = dict[str, bytes]
LEDGER_PURPOSE = b"steadyhand ledger entry\n"
MANIFEST_PURPOSE = b"steadyhand export manifest\n"
HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>\u2028\x1b[2J"
SCREENSHOT = {"screenshot": {}}


def unpack(archive: Path) -> Members:
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def pack(members: Members, more: Iterable[tarfile.TarInfo] = ()) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
        for member in more:
            tar.addfile(member)
    return packed.getvalue()


def event_member(sequence: int) -> str:
    return f"events/{sequence:06}.pb"


def openssl(*arguments: str | Path) -> bytes:
    return subprocess.run(["openssl", *arguments], capture_output=True, check=True).stdout


class Key:
    def __init__(self, private: Path) -> None:
        if not private.exists():
            openssl("genpkey", "-algorithm", "ed25519", "-out", private)
        self.private, self.public = private, private.with_suffix(".pub")
        self.public.write_bytes(openssl("pkey", "-in", private, "-pubout"))

    def sign(self, message: bytes) -> bytes:
        file = self.private.with_suffix(".message")
        file.write_bytes(message)
        return openssl("pkeyutl", "-sign", "-rawin", "-inkey", self.private, "-in", file)


class Tenant(console_rig.Rig):
    """A new tenant of the rig's stack, with a ledger of its own to spoil."""

    def __init__(self, rig: console_rig.Rig) -> None:
        self.name = "t" + uuid.uuid4().hex[:8]
        roles = [f"ROLE_{role}" for role in ("RUN", "READ", "APPROVE", "AUDIT", "ADMIN")]
        key = rig.call("Keys/CreateKey", tenant=self.name, owner="clerk", roles=roles)["secret"]
        stack = rig.stack.with_key(key)
        super().__init__(stack, rig.shared, rig.browser)
        self.public_keys = stack.folder / "stack" / "signing.pub"

    def new_file(self, suffix: str = ".tar") -> Path:
        return self.stack.folder / (uuid.uuid4().hex + suffix)

    def cancelled(self) -> str:
        """It never starts, so its record is the same each time and has no screenshot."""
        labels = {"starts": "never"}
        self.call("Planner/PauseQueue", selector={"labels": labels})
        name = self.create(mode="MODE_DIRECT", labels=labels)
        self.call("Planner/CancelSession", name=name)
        self.ended(name)
        return name

    def acted(self, *actions: object, note: str = "", **spec: object) -> str:
        name = self.create(mode="MODE_DIRECT", **spec)
        self.call("Planner/Act", name=name, actions=actions, note=note, done={"summary": note})
        self.ended(name)
        return name

    def export(self, session: str) -> Path:
        archive = self.new_file()
        self.stack.cli("export", session, "--output", archive)
        return archive

    def verify(self, archive: Path, *keys: Path, status: int = 0) -> str:
        flags = [f"--public-key={key}" for key in keys or [self.public_keys]]
        offline = product.Product(self.stack.folder, {})
        return offline.cli("verify", archive, *flags, status=status).stdout

    def problems(self, archive: bytes) -> list[str]:
        """What `verify` holds against an archive that it must reject."""
        file = self.new_file()
        file.write_bytes(archive)
        verdict, *problems = self.verify(file, status=1).splitlines()
        file.unlink()
        assert verdict.startswith("NOT VERIFIED")
        return [problem.strip() for problem in problems]

    def check(self, *flags: str, status: int = 0) -> str:
        key = f"--public-key={self.public_keys}"
        return self.stack.cli("ledger", "--check", key, *flags, status=status).stdout

    def psql(self) -> list[str]:
        folder = self.stack.folder / "stack" / "postgres"
        port = (folder / "server/data/postmaster.pid").read_text().splitlines()[3]
        password = (folder / "password").read_text()
        url = f"postgresql://steadyhand:{password}@127.0.0.1:{port}/postgres"
        return ["psql", "--no-psqlrc", "-qAt", "--set=ON_ERROR_STOP=1", url]

    def sql(self, script: str, session: str = "") -> str:
        """In the script, :tenant is this tenant and :id the id of the session's row."""
        row = f"(SELECT id FROM sessions WHERE name = '{session}')"
        command = [*self.psql(), f"--set=tenant='{self.name}'", f"--set=id={row}"]
        done = subprocess.run(command, input=script, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    @contextlib.contextmanager
    def stalled_export(self, session: str, archive: Path) -> Iterator[subprocess.Popen[str]]:
        """The export waits for its first blob during the block, and has ended after it."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(self.psql(), stdin=subprocess.PIPE, **pipes) as holder:
            print("BEGIN; LOCK blobs; SELECT 'held';", file=holder.stdin, flush=True)
            assert holder.stdout.readline() == "held\n"
            command = [product.BIN / "steadyhand", "export", session, "--output", archive]
            export = subprocess.Popen(command, env=self.stack.env, **pipes)
            waiting = """SELECT 1 FROM pg_stat_activity
                WHERE wait_event_type = 'Lock' AND query LIKE '%length(data)%'"""
            product.eventually(lambda: self.sql(waiting), "the export to reach the blobs")
            yield export
        export.wait(product.PATIENCE)


def open_report(rig, members, visit):
    """Fails if the page logs an error, opens a dialog or asks for anything."""
    file = rig.new_file(".html")
    file.write_bytes(members["report.html"])
    with rig.browser.new_context() as context:
        page, stray = context.new_page(), []
        page.on("console", lambda line: stray.append(line.text))
        page.on("pageerror", stray.append)
        page.on("dialog", lambda dialog: (stray.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith("data:") or stray.append(sent.url))
        page.goto(file.as_uri())
        visit(page)
        assert stray == [file.as_uri()]
