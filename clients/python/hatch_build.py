"""Generates `steadyhand.v1` from the protos when the package is built.

Run as a script, it writes that package into src/, for type checkers and editors.
"""

import importlib.resources
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

HERE = Path(__file__).resolve().parent
PACKAGE = "steadyhand/v1"
# A source distribution carries its own copy.
PROTOS = HERE / "proto" if (HERE / "proto").is_dir() else HERE.parent.parent / "proto"


def run_protoc(*outputs: str) -> None:
    protos = sorted(str(path.relative_to(PROTOS)) for path in (PROTOS / PACKAGE).glob("*.proto"))
    if not protos:
        raise FileNotFoundError(f"{PROTOS / PACKAGE} has no protos: build from a whole checkout")
    well_known = importlib.resources.files("grpc_tools") / "_proto"
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"-I{well_known}"]
    subprocess.run([*protoc, *outputs, *protos], cwd=PROTOS, check=True)


def plugin(name: str) -> str:
    program = f"protoc-gen-{name}"
    # An environment that is not activated has its programs off the PATH.
    path = shutil.which(program, path=Path(sys.executable).parent) or shutil.which(program)
    return f"--plugin={program}={path}"


def generate(root: Path) -> Path:
    package = root / PACKAGE
    shutil.rmtree(package, ignore_errors=True)
    run_protoc(
        plugin("mypy"),
        plugin("mypy_grpc"),
        f"--python_out={root}",
        f"--grpc_python_out={root}",
        f"--mypy_out=quiet:{root}",
        f"--mypy_grpc_out=quiet:{root}",
    )
    imports = [f"from .{module.stem} import *\n" for module in sorted(package.glob("*_pb2.py"))]
    (package / "__init__.py").write_text('"""The messages of the API."""\n\n' + "".join(imports))
    return package


def version_in(stub: Path, label: str) -> str:
    found = re.search(label + r"(\d+\.\d+\.\d+)", stub.read_text())
    if not found:
        raise RuntimeError(f"{stub.name} does not say which runtime it needs")
    return found[1]


class Requirements(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory() as root:
            run_protoc(f"--python_out={root}", f"--grpc_python_out={root}")
            package = Path(root, PACKAGE)
            grpc = version_in(package / "planner_pb2_grpc.py", "GRPC_GENERATED_VERSION = '")
            protobuf = version_in(package / "planner_pb2.py", "Protobuf Python Version: ")
        metadata["dependencies"] = [
            "googleapis-common-protos>=1.66,<2",
            f"grpcio>={grpc},<2",
            f"protobuf>={protobuf}",
        ]


class Stubs(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            build_data["force_include"][str(PROTOS / PACKAGE)] = f"proto/{PACKAGE}"
        elif version == "editable":
            generate(HERE / "src")
        else:
            build_data["force_include"][str(generate(Path(self._scratch.name)))] = PACKAGE

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


if __name__ == "__main__":
    generate(HERE / "src")
