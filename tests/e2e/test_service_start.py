"""A service that cannot start tells a wrong setting from a port that cannot be had."""

import json
import socket
import subprocess

import pytest

from product import BIN, PATIENCE

PLANNER = ["steadyhand-planner", "--journal=127.0.0.1:0", "--pool=none=127.0.0.1:1"]


def refusal(program, *flags):
    """The exit code, and the cause in the last line of the log."""
    done = subprocess.run(
        [BIN / program, *flags], env={}, capture_output=True, text=True, timeout=PATIENCE
    )
    return done.returncode, json.loads(done.stderr.splitlines()[-1])["error"]


@pytest.mark.parametrize("flag", ["--listen", "--health-listen", "--metrics-listen", "--pool=a"])
def test_an_address_is_a_host_and_a_port(flag):
    addresses, others = ["localhost", "localhost:65536", "localhost:80s"], []
    # `--listen` first refuses these as being no loopback address.
    if flag != "--listen":
        addresses += ["7410", "::1:80", "[::1:80"]
        others = ["--listen=127.0.0.1:0"]
    for address in addresses:
        code, cause = refusal(*PLANNER, *others, f"{flag}={address}")
        assert code == 2 and f'"{address}"' in cause and "is not HOST:PORT" in cause


@pytest.mark.parametrize("flag", ["--config", "--sealing-key-file"])
def test_a_missing_file_is_a_wrong_setting(flag, tmp_path):
    code, cause = refusal(*PLANNER, "--listen=127.0.0.1:0", f"{flag}={tmp_path}/missing")
    assert code == 2 and "missing" in cause


def test_so_is_a_missing_database_url(tmp_path):
    command = [BIN / "steadyhand-recorder", f"--database-url-file={tmp_path}/missing"]
    done = subprocess.run(command, env={}, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 2 and "missing" in done.stderr


def test_a_port_in_use_is_not():
    with socket.create_server(("127.0.0.1", 0)) as occupant:
        code, cause = refusal(*PLANNER, f"--listen=127.0.0.1:{occupant.getsockname()[1]}")
    assert code == 1 and "in use" in cause
