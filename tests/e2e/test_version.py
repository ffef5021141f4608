"""CMakeLists.txt has the version, and whatever else names one agrees with it."""

import re
import subprocess
import sys

import pytest

import product

VERSION = re.search(r"steadyhand VERSION (\S+)", (product.ROOT / "CMakeLists.txt").read_text())[1]
SERVICES = ["planner", "recorder", "executor", "desktop-host", "gateway", "stand-in-model"]


def version_of(*command):
    return subprocess.check_output([*command, "--version"], text=True, timeout=product.PATIENCE)


@pytest.mark.parametrize("name", ["steadyhand", *(f"steadyhand-{name}" for name in SERVICES)])
def test_a_program_prints_its_name_and_the_version(name):
    assert version_of(product.BIN / name) == f"{name} {VERSION}\n"


def test_so_do_dev_and_the_python_client():
    assert version_of(product.ROOT / "dev") == f"steadyhand {VERSION}\n"
    assert version_of(sys.executable, "-m", "steadyhand") == f"steadyhand {VERSION}\n"


@pytest.mark.parametrize(
    ("file", "pattern"),
    [
        ("helm/steadyhand/Chart.yaml", r"(?m)^version: (.+)"),
        ("helm/steadyhand/Chart.yaml", r"(?m)^appVersion: (.+)"),
        ("deploy/kustomization.yaml", r"newTag: ([^}]+)"),
        ("docs/deploying.md", r"/steadyhand-\S+:(\d\S+)"),
    ],
)
def test_the_chart_and_the_images_have_that_version(file, pattern):
    assert set(re.findall(pattern, (product.ROOT / file).read_text())) == {VERSION}
