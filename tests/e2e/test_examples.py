"""Each example against the real stack, and the Python package as pip installs it."""

import os
import shutil
import subprocess
import sys

import pytest

import product

EXAMPLES = product.ROOT / "clients" / "examples"
SCRIPT = """
conversations:
  - match: Give up
    turns: [{calls: [{name: give_up, input: {reason: No such vendor}}]}]
  - capture: 'Say <(.*)>'
    turns: [{text: "{1}"}]
"""
WORDS = """"Søn's" $HOME \\ & `id`"""


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def stack():
    with product.start(SCRIPT, flags=["--executors=2"]) as started:
        yield started


def command_of(example, folder):
    if example == "run.go":
        run("go", "build", "-o", folder, EXAMPLES / example, env=os.environ | {"CGO_ENABLED": "0"})
    return {
        "run.py": [sys.executable, EXAMPLES / example],
        "run.mjs": ["node", EXAMPLES / example],
        "run.go": [folder / "run"],
        "run.cc": [product.BIN / "example-run"],
    }.get(example, [EXAMPLES / example])


@pytest.mark.parametrize(
    "example", ["run.py", "run.go", "run.mjs", "run.cc", "grpcurl.sh", "curl.sh"]
)
def test_an_example_tells_success_from_failure(stack, example, tmp_path):
    command = command_of(example, tmp_path)
    assert run(*command, f"Say <{WORDS}>", env=stack.env).stdout.endswith(f"_VERIFIED: {WORDS}\n")
    failed = run(*command, "Give up", env=stack.env, status=1)
    assert "No such vendor" in failed.stderr and not failed.stdout
    refused = subprocess.run(
        [*command, "Say <no>"],
        env=stack.env | {"STEADYHAND_API_KEY": "wrong"},
        capture_output=True,
        timeout=product.PATIENCE,
    )
    assert refused.returncode != 0 and refused.stderr and not refused.stdout


def test_the_desktop_example(stack, tmp_path):
    done = run(sys.executable, EXAMPLES / "desktop.py", tmp_path / "screen.png", env=stack.env)
    assert done.stdout == "CHECKED: Greeted.\n"
    assert (tmp_path / "screen.png").read_bytes().startswith(b"\x89PNG")


def test_pip_installs_the_package_from_a_path_and_from_git(stack, tmp_path):
    source = tmp_path / "source"
    for part in ["proto", "clients/python"]:
        shutil.copytree(product.ROOT / part, source / part)
    shutil.rmtree(source / "clients/python/src/steadyhand/v1", ignore_errors=True)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in [["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add the client"]]:
        run(*git, *words)

    def install(folder, *arguments):
        run(sys.executable, "-m", "pip", "install", "--no-compile", "--target", folder, *arguments)

    # The first shows that the package declares all that it needs, and gets the newest of each.
    url = f"git+{source.as_uri()}#subdirectory=clients/python"
    install(tmp_path / "git", url)
    install(tmp_path / "path", "--no-deps", "--no-build-isolation", source / "clients/python")
    for way in ["git", "path"]:
        assert (tmp_path / way / "steadyhand/py.typed").exists()
        assert (tmp_path / way / "steadyhand/v1/planner_pb2.pyi").exists()
        env = stack.env | {"PYTHONPATH": f"{tmp_path / way}:{tmp_path / 'git'}"}
        # -S hides this environment's packages.
        done = run(sys.executable, "-S", "-Werror", EXAMPLES / "run.py", f"Say <{way}>", env=env)
        assert (done.stdout, done.stderr) == (f"MODEL_VERIFIED: {way}\n", "")
