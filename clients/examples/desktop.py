"""Drives a desktop with no model, and saves its screen: python desktop.py FILE.png"""

import sys
from pathlib import Path

import steadyhand
from steadyhand.actions import launch, type_text

with steadyhand.Client() as client, client.desktop() as desktop:
    step = desktop.act(launch("xterm"), type_text("echo hello > greeting\n"))
    Path(sys.argv[1]).write_bytes(step.image)
    desktop.done(
        "Greeted.", checks=[{"file": {"path": "greeting", "content": {"equals": "hello"}}}]
    )
    result = desktop.result()
print(f"{result.verification}: {result.message}")
