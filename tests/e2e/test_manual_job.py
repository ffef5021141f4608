"""Runs the commands of docs/worked-job.md, and compares what they print with what it shows."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import manual
import product

BLOCKS = list(manual.blocks_of(product.ROOT / "docs" / "worked-job.md"))
EXAMPLE = product.ROOT / "examples" / "invoices"
END = "End of block"


def with_free_ports():
    """The one change to the manual's words and files."""
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        ports = {"8089": str(one.getsockname()[1]), "8090": str(two.getsockname()[1])}
    return lambda text: re.sub(r"\b80(89|90)\b", lambda port: ports[port[0]], text)


def comparable(output):
    """Rows end in any order, and sessions have any name."""
    return re.sub(r"(?m)^\[\d/", "[N/", re.sub(r"sessions/\w+", "sessions/ID", output)).splitlines()


def run_in_one_shell(commands, home):
    """Returns what each block printed. A command that fails adds its exit code."""
    script = "trap 'echo exits with $?' ERR\n" + "".join(f"{one}echo {END}\n" for one in commands)
    log = home / "output"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-uo", "pipefail", "-c", script],
            cwd=home / "checkout",
            env={"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        with contextlib.suppress(subprocess.TimeoutExpired):
            shell.wait(3 * product.PATIENCE)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    assert shell.wait() == 0, log.read_text()
    return log.read_text().split(END + "\n")[:-1]


def test_the_page_shows_the_spec_that_it_runs():
    [spec] = [block.text for block in BLOCKS if block.language == "yaml"]
    assert spec == (EXAMPLE / "invoice.yaml").read_text()


def test_the_job_runs_as_written():
    relocate = with_free_ports()
    commands = [block for block in BLOCKS if block.language == "sh"]
    with tempfile.TemporaryDirectory(prefix="steadyhand-") as folder:
        home = Path(folder)
        for file in shutil.copytree(EXAMPLE, home / "checkout/examples/invoices").glob("*.yaml"):
            file.write_text(relocate(file.read_text()))
        (home / "checkout/build").mkdir()
        (home / "checkout/build/bin").symlink_to(product.BIN)
        outputs = run_in_one_shell([relocate(block.text) for block in commands], home)
        password = (home / "invoices/password.txt").read_text().strip()
        assert len(list(home.glob("invoices/shots/*.png"))) >= 4

    for block, output in zip(commands, outputs, strict=True):
        failures = r"exits with \d+"
        assert re.findall(failures, output) == re.findall(failures, block.text), output
        assert password not in output
        for shown in BLOCKS[BLOCKS.index(block) + 1 :][:1]:
            if shown.language == "text":
                missing = set(comparable(shown.text)) - set(comparable(output))
                assert not missing, f"{shown.place} differs from:\n{output}"
