"""TLS on both sides of the gateway."""

import json
import random
import shutil
import signal
import subprocess
from pathlib import Path

from curl import Curl
from product import BIN, PATIENCE, eventually, running

from .helpers import CALLER, UPLOAD, answers, free_address, gateway_command, metric, replica


def issue_certificate(folder):
    """Makes one for localhost, which is its own authority."""
    folder.mkdir(exist_ok=True)
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    command += " -addext subjectAltName=DNS:localhost -keyout tls.key -out tls.crt"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    shutil.copy(folder / "tls.crt", folder / "ca.crt")
    return folder


def test_keys_do_not_leave_the_machine_in_plaintext(stack, tmp_path):
    everywhere = stack.env["STEADYHAND_PLANNER"].replace("127.0.0.1", "0.0.0.0")
    for flags, words in [
        ({"listen": "0.0.0.0:0"}, "--public-tls-dir"),
        ({"planner": everywhere}, "--tls-dir"),
        ({"listen": "0"}, "HOST:PORT"),
        ({"tls_dir": tmp_path}, "ca.crt"),
        ({"public_tls_dir": tmp_path}, "tls.crt"),
    ]:
        done = subprocess.run(
            gateway_command(stack, **flags), capture_output=True, timeout=PATIENCE
        )
        assert done.returncode == 2 and words in json.loads(done.stderr)["error"]


def test_its_own_port_takes_tls_and_a_new_certificate(stack, quiet, tmp_path):
    folder = issue_certificate(tmp_path / "tls")
    with replica(stack, public_tls_dir=folder) as gateway:
        trust = ("--ipv4", "--cacert", folder / "ca.crt")
        api = Curl(f"https://localhost:{gateway.port}", gateway.api.key, trust)
        assert api.post("/auth/sign-in", {"key": api.key}).headers["set-cookie"].endswith("Secure")
        (tmp_path / "file").write_bytes(content := random.randbytes(5 << 20))
        sha256 = api.ask(UPLOAD, "--data-binary", f"@{tmp_path}/file").result["sha256"]
        assert api.ask(f"/v1/blobs/{sha256}").body == content
        assert not answers(gateway.api)

        watch = f"/v1/Planner/WatchSession?name={quiet}"
        with api.open(watch) as stream:
            assert next(stream.events())["id"] == "1"
        gateway.await_open("streams", 0)

        issue_certificate(folder)
        eventually(lambda: answers(api), "the new certificate")
        with api.open(watch) as stream:
            assert stream.head() == 200
            gateway.process.send_signal(signal.SIGTERM)
            assert list(stream.events())[-1]["event"] == "failure"
        assert gateway.process.wait(PATIENCE) == 0


def test_a_planner_must_prove_its_name_and_hears_when_a_client_leaves(stack, quiet, tmp_path):
    pid = int((stack.folder / "stack/run/planner-0.pid").read_text())
    words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    port, metrics = free_address().split(":")[1], free_address()
    own = issue_certificate(tmp_path / "planner")
    command = [BIN / "steadyhand-planner", "--public-tls-dir", own, "--metrics-listen", metrics]
    command += ["--listen", f"127.0.0.1:{port}", "--relay-listen", free_address()]
    for flag in ("--journal", "--pool", "--tls-dir"):
        command += [flag, words[words.index(flag) + 1]]
    trusted = issue_certificate(tmp_path / "gateway")
    with (
        running(command, env={}),
        replica(stack, planner=f"localhost:{port}", tls_dir=own) as right,
        replica(stack, planner=f"127.0.0.1:{port}", tls_dir=own) as misnamed,
        replica(stack, planner=f"localhost:{port}", tls_dir=trusted) as wary,
    ):
        eventually(lambda: right.api.ask(CALLER).status == 200)
        watch = f"/v1/Planner/WatchSession?name={quiet}"
        with (
            misnamed.api.open(CALLER) as first,
            wary.api.open(watch) as second,
            wary.api.open(watch, headers={"Last-Event-ID": 1}) as resumed,
        ):
            assert first.answer().refusal == (503, "UNAVAILABLE")
            assert b"cannot reach the Planner" in second.answer().body
            assert next(resumed.events())["event"] == "failure"
        (own / "ca.crt").replace(trusted / "ca.crt")
        eventually(lambda: wary.api.ask(CALLER).status == 200, "the new authority")

        with wary.api.open(watch) as stream, wary.api.open(watch.replace("Watch", "Wait")):
            wary.await_open("streams", 2)
            assert stream.head() == 200
        for method in ("WatchSession", "WaitSession"):
            series = f'steadyhand_rpc_errors_total{{code="cancelled",method="Planner/{method}"}}'
            eventually(lambda series=series: metric(metrics, series) == 1, series)
