"""The manual's specs and configurations are well-formed, and its commands and flags exist."""

import functools
import json
import os
import re
import shlex
import subprocess

import jsonschema
import pytest
import yaml

import manual
import product

CHART = product.ROOT / "helm" / "steadyhand"


def run(program, *arguments, text=""):
    return subprocess.run(
        [product.BIN / program, *arguments],
        input=text,
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
        timeout=product.PATIENCE,
    )


@functools.cache
def help_of(*command):
    done = run(*command, "--help")
    assert done.returncode == 0, done.stderr
    # The examples at its end could name what the program lacks.
    return (done.stdout + done.stderr).split("\nExamples:")[0]


def subcommands_of(command):
    listed = re.search(r"(?im)^(?:sub)?commands:\n((?:  .*\n?)+)", help_of(*command))
    return re.findall(r"(?m)^  (\S+)", listed[1]) if listed else []


def commands_in(source):
    """The words of each call of one of our programs."""
    start = r"(?m)(?:^|[(|;&]|--(?= )|\bbin/) *(steadyhand(?:-[a-z-]+)?(?: .*)?)$"
    for call in re.findall(start, source.replace("\\\n", " ")):
        lexer = shlex.shlex(call, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = []
        for word in lexer:
            if word in {"--", "|", "||", "&", "&&", ";", ")"}:
                break
            words.append(word)
        if words[0] == "steadyhand" or (product.BIN / words[0]).exists():
            yield words


def mistakes_in(words):
    command, rest = words[:1], words[1:]
    while rest and not rest[0].startswith("-") and subcommands_of(command):
        if rest[0] not in subcommands_of(command):
            return [rest[0]]
        command.append(rest.pop(0))
    known = re.findall(
        r"--?[a-z][\w-]*", " ".join(re.findall(r"(?m)^ +-.*?(?:  |$)", help_of(*command)))
    )
    flags = [word.split("=")[0] for word in rest if re.match(r"--?[a-z][\w-]*(=|$)", word)]
    return [flag for flag in flags if flag not in known]


def test_every_command_and_flag_exists():
    sources = [(block.place, block.text) for block in manual.blocks("sh")]
    for page in manual.PAGES:
        inline = re.findall(r"`(steadyhand(?:-[a-z-]+)? [a-z-][^`]*)`", page.read_text())
        sources += [(page.name, " ".join(call.split())) for call in inline]
    calls = [(place, words) for place, source in sources for words in commands_in(source)]
    assert len(calls) > 100
    assert [(place, wrong) for place, words in calls for wrong in mistakes_in(words)] == []


def test_a_wrong_command_or_flag_is_noticed():
    source = "id=$(steadyhand opn)\nsteadyhand routine show a \\\n --dry-run --json | jq -r"
    assert [mistakes_in(words) for words in commands_in(source)] == [["opn"], ["--dry-run"]]


def complaint_as_spec(text):
    task = [] if re.search(r"(?m)^routine:", text) else ["A task"]
    return run("steadyhand", "run", "--dry-run", "-f", "-", *task, text=text).stderr


def complaint_as_actions(text):
    said = run("steadyhand", "act", "abc", "-f", "-", text=text).stderr
    return "" if "STEADYHAND_PLANNER is not set" in said else said


def complaint_as_configuration(text):
    """A flag that is judged after the file keeps the planner from starting."""
    flags = ["--config=/dev/stdin", "--journal=127.0.0.1:0", f"--tls-dir={CHART}"]
    done = run("steadyhand-planner", *flags, text=text)
    assert done.returncode == 2
    return done.stderr if "/dev/stdin" in done.stderr else ""


def complaint_as_script(text):
    part = yaml.safe_load(text)
    if isinstance(part, list):
        turns = part if "calls" in part[0] else [{"calls": part}]
        text = json.dumps({"conversations": [{"turns": turns}]})
    elif "conversations" not in part:
        text += "conversations: [{turns: [{}]}]\n"
    said = run(
        "steadyhand-stand-in-model", "--script=/dev/stdin", "--listen=none", text=text
    ).stderr
    return "" if "none" in said else said


def merged(defaults, changes):
    if not (isinstance(defaults, dict) and isinstance(changes, dict)):
        return changes
    return defaults | {key: merged(defaults.get(key), value) for key, value in changes.items()}


def complaint_as_chart_values(text):
    values = merged(yaml.safe_load((CHART / "values.yaml").read_text()), yaml.safe_load(text))
    schema = json.loads((CHART / "values.schema.json").read_text())
    return "".join(
        error.message for error in jsonschema.Draft7Validator(schema).iter_errors(values)
    )


def complaints(text):
    """Empty if one of the programs that read YAML takes the text, and else what each says."""
    said = []
    for reader in [
        complaint_as_spec,
        complaint_as_configuration,
        complaint_as_actions,
        complaint_as_script,
        complaint_as_chart_values,
    ]:
        said.append(reader(text))
        if not said[-1]:
            return []
    return said


@pytest.mark.parametrize("block", manual.blocks("yaml"), ids=lambda block: block.place)
def test_a_yaml_block_is_read(block):
    assert complaints(block.text) == []


@pytest.mark.parametrize("name", ["session.yaml", "planner.yaml"])
def test_an_example_file_is_read(name):
    assert complaints((product.ROOT / "examples" / name).read_text()) == []


def test_a_wrong_key_is_noticed_by_every_reader():
    assert all(
        "max_step" in said or "limits" in said for said in complaints("limits: {max_step: 3}\n")
    )
    assert len(complaints("limits: {max_step: 3}\n")) == 5
