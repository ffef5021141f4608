"""A session of many steps, whose planner is killed on the way.

As a program, it runs 1,000 steps at each platform's real limits and prints a table.
"""

import re
import sys
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import product
from logged_app import LoggedApp, shared_folder

RULE = "Never touch the red button."
GOAL = "Keep typing."
CONFIG = """
timers: {claim: 2s}
providers:
  - {name: bedrock, base_url: $MODEL, region: us-east-1, api_key: stand-in-key}
  - {name: bedrock-invoke, base_url: $MODEL, region: us-east-1, api_key: stand-in-key}
  - {name: openai, base_url: $MODEL, api_key: stand-in-key}
  - {name: gemini, base_url: $MODEL, api_key: stand-in-key}
  - {name: open, base_url: $MODEL, api_key: stand-in-key}
"""


@dataclass
class Outcome:
    requests: list[dict]
    # The kind of each handover, or "prune".
    shortenings: list[str]
    # The planner's, with the step at which it was read.
    memory_mib: list[tuple[int, float]]

    def cached_share(self):
        kinds = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        counts = [sum(entry["usage"].get(kind, 0) for entry in self.requests) for kind in kinds]
        return counts[-1] / sum(counts)


def seconds(text):
    return datetime.fromisoformat(re.sub(r"(\.\d{6})\d+", r"\1", text)).timestamp()


def memory_mib(stack):
    status = Path(f"/proc/{stack.pid('planner-0')}/status").read_text()
    return int(re.search(r"RssAnon:\s*(\d+)", status)[1]) / 1024


def follow(stack, name, steps):
    """Kills the planner once, a fifth of the way through."""
    samples, killed, last, deadline = [], False, 0, time.monotonic() + product.PATIENCE
    while not (session := stack.get(name)).get("endTime"):
        if (step := session.get("steps", 0)) > last:
            last, deadline = step, time.monotonic() + product.PATIENCE
            samples.append((step, memory_mib(stack)))
        assert time.monotonic() < deadline, f"the session is stuck at step {step}"
        if step >= steps // 5 and not killed:
            stack.kill("planner-0")
            killed = True
        time.sleep(steps / 1000)
    assert killed
    assert session["state"] == "SESSION_STATE_SUCCEEDED", session["result"]
    return samples


def run(model, steps, limits="", config="", screen="1280x800", noise="320x180"):
    """`limits` are the stand-in's. `noise` is the size of a patch that makes each PNG large."""
    # A request that lacks the rule or the goal matches nothing, and is refused.
    script = f"""
log_bodies: false
limits: {{{limits}}}
conversations:
  - match: {GOAL}
    match_system: {RULE}
    turns:
      - {{calls: [{{name: type, input: {{text: "{{turn}} "}}}}], repeat: {steps - 1}}}
      - text: Done.
"""
    with (
        shared_folder() as shared,
        product.start(script, CONFIG + config, ["--share", shared, f"--screen={screen}"]) as stack,
    ):
        app = LoggedApp(shared, "--noise", f"--geometry={noise}+20+40")
        name = stack.create(
            {
                "goals": [{"task": GOAL}],
                "instructions": RULE,
                "model": {"id": model},
                "desktop": {"applications": [{"command": app.command.split()}]},
                "limits": {"max_steps": steps, "max_duration": "2h", "max_cost_micros": 10**9},
            }
        )
        memory = follow(stack, name, steps)
        assert app.typed() == "".join(f"{turn} " for turn in range(1, steps))
        requests = stack.model_requests()
        assert [entry["error"] for entry in requests if entry["status"] != 200] == []
        starts = [
            event["conversationStarted"] for event in stack.events(name, "conversationStarted")
        ]
        kinds = [start["handover"]["kind"] for start in starts if "handover" in start]
        shortenings = [kind.removeprefix("HANDOVER_KIND_").lower() for kind in kinds]
        shortenings += ["prune"] * len(stack.events(name, "conversationPruned"))
        return Outcome(requests, shortenings, memory)


def main():
    steps = 1000
    print("| Model | Shortened | Largest request | Cache reads | Memory |")
    print("| --- | --- | --- | --- | --- |")
    met = True
    for model in sys.argv[1:] or ["bedrock/claude-sonnet-5-6", "bedrock-invoke/claude-sonnet-5-6"]:
        outcome = run(model, steps)
        ways = ", ".join(
            f"{way}: {outcome.shortenings.count(way)}" for way in sorted(set(outcome.shortenings))
        )
        # The second and the last third, both after the kill.
        spans = [range(333, 666), range(666, steps)]
        memory = [max(mib for step, mib in outcome.memory_mib if step in span) for span in spans]
        largest = max(entry["bytes"] for entry in outcome.requests)
        print(
            f"| `{model}` | {ways} | {largest / 1e6:.1f} MB "
            f"| {outcome.cached_share():.1%} | {memory[0]:.0f}, then {memory[1]:.0f} MiB |",
            flush=True,
        )
        met &= outcome.cached_share() >= 0.9 and memory[1] <= 1.25 * memory[0]
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
