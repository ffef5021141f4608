"""Runs clang-tidy on many files at a time, and remembers which ones passed.

A verdict is kept under a hash of the settings, the compiler's flags, the preprocessed source and
the text of the project's files that went into it. The checkout's path is left out of all of them,
so checkouts share their verdicts.
"""

import argparse
import hashlib
import json
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = "clang-tidy-19"
UNITY_SUFFIX = ".unity.cc"
UNUSED_VERDICT_SECONDS = 30 * 24 * 3600
# The preprocessor's note that it enters one of the project's files.
OWN_FILE = re.compile(rb'^# \d+ "' + re.escape(bytes(ROOT)) + rb'/([^"]*[^"/])"', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """One entry of compile_commands.json."""

    file: Path
    directory: str
    command: str

    def sources(self) -> set[Path]:
        """The file itself, or those that it joins."""
        if not self.file.name.endswith(UNITY_SUFFIX):
            return {self.file}
        return {ROOT / name for name in re.findall(r'"(.+)"', self.file.read_text())}

    def preprocess(self) -> bytes:
        words = shlex.split(self.command)
        output = words.index("-o")
        del words[output : output + 2]
        done = subprocess.run([*words, "-E"], cwd=self.directory, capture_output=True, check=False)
        return done.stdout + done.stderr


@dataclass(frozen=True)
class Linter:
    build: Path
    cache: Path
    version: bytes
    wanted: set[Path]

    def check(self, unit: Unit) -> tuple[str, str]:
        """Returns what became of the unit, and its findings."""
        source = unit.preprocess()
        own = {ROOT / name.decode() for name in OWN_FILE.findall(source)} | {unit.file}
        if self.wanted.isdisjoint(own):
            return "skipped", ""
        verdict = self.cache / self.digest(unit, source, own)
        if verdict.exists():
            verdict.touch()
            return "cached", ""
        # Warnings are the compiler's business, and gcc's flags mean other things to clang.
        command = [CLANG_TIDY, "--quiet", "--extra-arg=-w", "-p", str(self.build), str(unit.file)]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode != 0:
            return "FAILED", done.stdout or done.stderr
        verdict.touch()
        return "passed", ""

    def digest(self, unit: Unit, source: bytes, own: set[Path]) -> str:
        settings = [folder / ".clang-tidy" for folder in unit.file.parents]
        # Preprocessing drops comments, which can silence or cause a finding.
        texts = [path.read_bytes() for path in [*settings, *sorted(own)] if path.is_file()]
        flags = shlex.join(word for word in shlex.split(unit.command) if not word.startswith("-W"))
        digest = hashlib.sha256(self.version)
        for part in [flags.encode(), source, *texts]:
            digest.update(hashlib.sha256(part.replace(bytes(ROOT), b"")).digest())
        return digest.hexdigest()


def read_units(build: Path, wanted: set[Path]) -> list[Unit]:
    """The units that may hold a wanted file. Generated ones are left out."""
    any_header = any(path.suffix == ".h" for path in wanted)
    entries = json.loads((build / "compile_commands.json").read_text())
    units = [Unit(Path(entry["file"]), entry["directory"], entry["command"]) for entry in entries]
    return [
        unit
        for unit in units
        if (unit.file.name.endswith(UNITY_SUFFIX) or not unit.file.is_relative_to(build))
        and (any_header or not wanted.isdisjoint(unit.sources()))
    ]


def forget_unused(cache: Path) -> None:
    for verdict in cache.iterdir():
        if time.time() - verdict.stat().st_mtime > UNUSED_VERDICT_SECONDS:
            verdict.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    wanted = {path.resolve() for path in arguments.files}
    units = read_units(arguments.build.resolve(), wanted)
    built = {source for unit in units for source in unit.sources()}
    unbuilt = {path for path in wanted if path.suffix == ".cc"} - built
    for path in sorted(unbuilt):
        print(f"{path}: no target builds this file")
    arguments.cache.mkdir(parents=True, exist_ok=True)
    forget_unused(arguments.cache)
    # Later lines name the processor.
    version = subprocess.check_output([CLANG_TIDY, "--version"]).splitlines()[0]
    linter = Linter(arguments.build, arguments.cache, version + Path(__file__).read_bytes(), wanted)

    failed = bool(unbuilt)
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        checks = {pool.submit(linter.check, unit): unit for unit in units}
        for count, check in enumerate(as_completed(checks), 1):
            outcome, findings = check.result()
            failed |= outcome == "FAILED"
            if outcome != "skipped":
                name = checks[check].file.relative_to(ROOT)
                print(f"[{count}/{len(units)}] {outcome} {name}\n{findings}", end="", flush=True)
    except KeyboardInterrupt:
        return 130
    finally:
        pool.shutdown(cancel_futures=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
