"""Gives a real open model a few simple tasks on a real desktop, and prints what happened.

Exits with 1 if a task failed, and 2 if the trial could not be run.
"""

import argparse
import contextlib
import json
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

from servers import Stack, TrialError, llama_server, local_stack, properties
from tasks import TASKS, Task

ROOT = Path(__file__).resolve().parents[2]
MODEL_ID = "trial"
MODEL_VARIABLES = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_", "AWS_", "OPEN_MODEL_")
COLUMNS = [
    "Task",
    "State",
    "Reason",
    "Steps",
    "Valid calls",
    "Claims refuted",
    "Failed requests",
    "Tokens in (cached) / out",
    "Time",
]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev real-model", description=__doc__, allow_abbrev=False
    )

    def option(name: str, default: Any, what: str, **more: Any) -> None:
        parser.add_argument(name, default=default, help=f"{what} (default: {default})", **more)

    option(
        "--model",
        "Qwen/Qwen3-VL-2B-Instruct",
        "a name on Hugging Face, or a folder of safetensors; with --url, the server's name for it",
    )
    parser.add_argument("--url", help="a Chat Completions server that already runs")
    option("--like", "qwen3-vl", "the entry of the model table that it resembles")
    option("--context-tokens", 8192, "the server's context", type=int)
    option("--max-images", 4, "the most pictures in a request", type=int)
    option("--max-output-tokens", 256, "the longest reply", type=int)
    option("--extra-fields", '{"temperature":0}', "JSON that is added to every request")
    option("--screen", "640x480", "the desktop's size")
    option("--steps", 6, "the most replies for a task", type=int)
    parser.add_argument(
        "--task", action="append", choices=[task.name for task in TASKS], help="only these"
    )
    option("--bin", ROOT / "build/bin", "programs to use in place of building them", type=Path)
    option("--output", ROOT / "build/real-model", "where each trial gets a folder", type=Path)
    parser.add_argument("server_flags", nargs="*", metavar="-- FLAG", help="for llama-server")
    options = parser.parse_args()
    if options.url and options.server_flags:
        parser.error("--url starts no server that could take flags")
    if not (options.bin / "steadyhand").is_file():
        parser.error(f"there is no steadyhand in {options.bin}")
    return options


def planner_config(options: argparse.Namespace, url: str) -> dict[str, Any]:
    model = {
        "id": MODEL_ID,
        "like": options.like,
        "provider": "open",
        "provider_id": options.model,
        "context_tokens": options.context_tokens,
        "max_images": options.max_images,
        "max_output_tokens": options.max_output_tokens,
        "extra_fields": options.extra_fields,
    }
    return {
        "providers": [{"name": "open", "base_url": url}],
        "models": [model],
        "default_model": MODEL_ID,
    }


def write_json(path: Path, value: Any) -> Path:
    path.write_text(json.dumps(value, indent=2) + "\n")
    return path


def of_kind(events: list[dict[str, Any]], kind: str) -> list[dict[str, Any]]:
    return [event[kind] for event in events if kind in event]


def cells(session: dict[str, Any], events: list[dict[str, Any]]) -> list[str]:
    batches = [batch for batch in of_kind(events, "batchProposed") if not batch.get("errand")]
    calls = [call for batch in batches for call in batch.get("calls", [])]
    fresh, cached, written = (
        int(session.get("usage", {}).get(kind, 0))
        for kind in ("inputTokens", "cacheReadTokens", "outputTokens")
    )
    return [
        session["state"].removeprefix("SESSION_STATE_").lower(),
        session["result"].get("failureReason", "").removeprefix("FAILURE_REASON_").lower(),
        str(session.get("steps", 0)),
        f"{sum(not call.get('error') for call in calls)} of {len(calls)}",
        str(sum(not verdict.get("reached") for verdict in of_kind(events, "goalJudged"))),
        str(len(of_kind(events, "modelCallFailed"))),
        f"{fresh + cached} ({cached}) / {written}",
    ]


def tell(task: Task, event: dict[str, Any]) -> None:
    if reply := event.get("modelReplied"):
        calls = [f"{call['name']} {call['input']}" for call in reply.get("toolCalls", [])]
        said = f"{reply.get('stopDetail')}: {reply.get('text', '')!r} {' '.join(calls)}"
    else:
        said = event["modelCallFailed"]["message"]
    print(f"{task.name}, event {event['sequence']}, {said}", file=sys.stderr)


def attempt(stack: Stack, task: Task, steps: int, folder: Path) -> tuple[bool, list[str]]:
    """Runs a task and keeps its record in `folder`. Returns whether it succeeded, and its row."""
    print(f"==> {task.words}", file=sys.stderr)
    folder.mkdir()
    spec = write_json(folder / "spec.json", task.spec(MODEL_ID, steps))
    start = time.monotonic()
    [session] = stack.ask("run", "-f", spec, "--screenshots", folder)
    seconds = time.monotonic() - start
    events = stack.ask("history", session["name"])
    write_json(folder / "session.json", session)
    write_json(folder / "events.json", events)
    for event in events:
        if "modelReplied" in event or "modelCallFailed" in event:
            tell(task, event)
            number = str(event["sequence"])
            exchange = folder / f"event-{number}"
            stack.run("exchange", session["name"], "--event", number, "--output", exchange)
    succeeded = session["state"] == "SESSION_STATE_SUCCEEDED"
    return succeeded, [task.name, *cells(session, events), f"{seconds:.0f} s"]


def run_trial(options: argparse.Namespace) -> bool:
    output = options.output.resolve() / time.strftime("%Y%m%d-%H%M%S")
    output.mkdir(parents=True)
    with contextlib.ExitStack() as scope:
        url = options.url
        if not url:
            url = scope.enter_context(
                llama_server(options.model, options.context_tokens, options.server_flags, output)
            )
            # The server itself takes such a request, and says nothing.
            if not properties(url).get("chat_template_caps", {}).get("supports_tools", True):
                print("The chat template drops the tools, so the model never sees them.\n")
        config = write_json(output / "planner.json", planner_config(options, url))
        program = options.bin.resolve() / "steadyhand"
        stack = scope.enter_context(local_stack(program, config, options.screen, output))
        outcomes = [
            attempt(stack, task, options.steps, output / task.name)
            for task in TASKS
            if not options.task or task.name in options.task
        ]
    for row in [COLUMNS, ["---"] * len(COLUMNS), *(row for _, row in outcomes)]:
        print(f"| {' | '.join(row)} |")
    print(f"\nScreenshots, requests and replies are in {output}")
    return all(succeeded for succeeded, _ in outcomes)


def main() -> int:
    options = parse_options()
    for name in [name for name in os.environ if name.startswith(MODEL_VARIABLES)]:
        del os.environ[name]
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        return 0 if run_trial(options) else 1
    except (TrialError, OSError) as error:
        print(error, file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
