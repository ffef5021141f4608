"""Has the stand-in fill in the ledger's form once, and runs that again as a routine."""

import contextlib
import json
import math
import random
from dataclasses import dataclass
from datetime import datetime

import product
from curl import Curl
from ledger_site import COLOURS, ledger_site

PIN = "pin-5Hq2Zr"
FIRST = {
    "invoice": "INV-2041",
    "vendor": "Acme Tools",
    "amount": "528.49",
    "date": "2026-06-30",
    "memo": "June order",
}
# What the application gets from the twenty steps.
INPUTS = [
    *("click invoice", "type invoice", "tab invoice", "type vendor"),
    *("click amount", "type amount", "tab amount", "type currency"),
    *("click date", "type date", "tab date", "type memo"),
    *("click centre", "type centre", "click pin", "type pin"),
    *("click urgent", "click transfer", "click review", "click post"),
]


def click(name):
    return {"name": "left_click", "input": {"coordinate": {"find": {"color": COLOURS[name]}}}}


def typing(text):
    return {"name": "type", "input": {"text": text}}


def whenever(colour, turn):
    return {"match_screen": {"color": COLOURS[colour]}, "turns": [turn | {"repeat": "forever"}]}


TAB = {"name": "key", "input": {"text": "Tab"}}
LOOK = {"name": "wait", "input": {"duration": 0.3}}
FILLING = [
    *(click("invoice"), typing(FIRST["invoice"]), TAB, typing(FIRST["vendor"])),
    *(click("amount"), typing(FIRST["amount"]), TAB, typing("EUR")),
    *(click("date"), typing(FIRST["date"]), TAB, typing(FIRST["memo"])),
    *(click("centre"), typing("4711"), click("pin"), typing("{{secret:pin}}")),
    *(click("urgent"), click("transfer"), click("review")),
]
WAITING = {"calls": [LOOK], "repeat": "forever"}
# The one invoice that the model posts after a routine has handed over.
REPAIRED = "INV-7777"
# It goes by what the screen shows, so a page may take any time to load.
SCRIPT = {
    "conversations": [
        whenever("posted", {"text": "It is posted."}),
        {"match": f"Invoice {REPAIRED} ", "turns": [{"calls": [click("post")]}, WAITING]},
        {
            "match": "A recorded routine began this goal",
            "turns": [{"calls": [{"name": "give_up", "input": {"reason": "Not as recorded."}}]}],
        },
        whenever("date", {"calls": [LOOK, *FILLING]}),
        whenever("post", {"calls": [LOOK, click("post")]}),
        {"turns": [WAITING]},
    ]
}
# A screenshot that was taken too early would be what every run has to match.
PATIENT = {"settle": {"firstChange": "0.7s", "quiet": "0.25s"}}
# For runs that sit it out. On a slow machine, one may rightly stop at a screen that has yet to be
# drawn, and is then repeated with the next.
RISING_PATIENCE = ("1.5s", "5s", "20s")


def line_of(values):
    return "{invoice}|{vendor}|{amount}|EUR|{date}|{memo}|4711".format(**values)


def random_values(number):
    pick = random.Random(number)
    return {
        "invoice": f"INV-{pick.randrange(3000, 6000)}{pick.choice(['', '', '58'])}",
        "vendor": pick.choice(["Müller & Söhne", "Q", "O'Neil; Ltd", "Wide World of Washers AG"]),
        "amount": f"{pick.randrange(10 ** pick.randrange(1, 6))}.{pick.randrange(100):02}",
        "date": f"2026-{pick.randrange(1, 13):02}-{pick.randrange(1, 29):02}",
        "memo": pick.choice(["gypsy (jq)", "ÅÉ $(id) `x`", "x", "Paid in advance " * 4 + "!"]),
    }


@dataclass
class Rig:
    stack: product.Product
    site: object
    api: Curl
    first: str = ""

    def desktop(self, position=(40, 30), size="620,560", also=(), **more):
        browser = [
            *("browser", f"--app={self.site.origin}/", f"--window-size={size}"),
            "--window-position={},{}".format(*position),
        ]
        return {"applications": [{"command": command} for command in (browser, *also)]} | more

    def start(self, spec, drift=""):
        self.site.drift, self.site.inputs, self.site.drawn = drift, [], math.inf
        spec |= {"secrets": [{"name": "pin", "value": PIN}]}
        return self.api.call("Planner/CreateSession", spec=spec)["name"]

    def wait(self, name):
        def ended():
            # It fails while a planner restarts.
            answer = self.api.post("/v1/Planner/WaitSession", {"name": name, "timeout": "10s"})
            return answer.status == 200 and "endTime" in answer.json and answer.json

        return product.eventually(ended, f"the end of {name}")

    def record(self):
        """Lets the model do the work."""
        task = (
            "Invoice {invoice} from {vendor} is over {amount} EUR and dated {date}. "
            "Enter it with the memo {memo}, and post it."
        )
        check = {"run": f"curl -s {self.site.origin}/last", "output": {"equals": line_of(FIRST)}}
        goal = {"task": task.format(**FIRST), "commits": True, "checks": [{"command": check}]}
        spec = {
            "goals": [goal],
            "verification": {"disabled": True},
            "desktop": self.desktop(**PATIENT),
        }
        session = self.wait(self.start(spec, "blank while loading"))
        assert session["state"] == "SESSION_STATE_SUCCEEDED", session["result"]
        assert self.site.inputs == INPUTS
        return session["name"]

    def save(self, name, session, **more):
        request = {"name": name, "session": session, "parameters": FIRST, "constants": ["4711"]}
        return self.api.post("/v1/Planner/SaveRoutine", request | more)

    def begin(self, values, drift="", name="invoice", patience="40s", spec=None, **desktop):
        settle = {"settle": {"firstChange": "0.1s", "quiet": "0.05s"}}
        run = {"name": name, "values": values, "patience": patience}
        return self.start(
            {"routine": run, "desktop": self.desktop(**desktop) | settle} | (spec or {}), drift
        )

    def run(self, *arguments, **options):
        return self.wait(self.begin(*arguments, **options))

    def run_into(self, drift, sent, values, **desktop):
        """A run that meets a drift after `sent` inputs, and stops there."""
        for patience in RISING_PATIENCE:
            session = self.run(values, drift, patience=patience, **desktop)
            assert self.site.inputs == INPUTS[: len(self.site.inputs)], "a wrong input"
            [stop] = self.stack.events(session["name"], "routineStopped")
            shown_for = datetime.fromisoformat(stop["time"]).timestamp() - self.site.drawn
            if stop["routineStopped"]["step"] > sent and shown_for > 0.2:
                return session
        raise AssertionError(f"it never got to the drift: {session['routineDoubt']}")

    def assert_replayed(self, session, values):
        assert "routineDoubt" not in session, session["routineDoubt"]
        assert session["state"] == "SESSION_STATE_SUCCEEDED", session
        assert session["result"]["verification"] == "VERIFICATION_CHECKED"
        assert "usage" not in session, "the model was called"
        assert self.site.inputs == INPUTS
        fixed = {"currency": "EUR", "centre": "4711", "pin": PIN, "urgent": "on", "transfer": "on"}
        assert self.site.posted[-1] == values | fixed

    def replay_at_random(self, number, drift=""):
        pick = random.Random(number)
        values = random_values(number)
        position = (pick.randrange(640), pick.randrange(170))
        posted = len(self.site.posted)
        self.assert_replayed(self.run(values, drift, position=position), values)
        assert len(self.site.posted) == posted + 1


@contextlib.contextmanager
def rig_with_routine():
    """The routine is named "invoice"."""
    with ledger_site() as site, product.start(json.dumps(SCRIPT)) as stack:
        rig = Rig(
            stack, site, Curl(stack.env["STEADYHAND_GATEWAY"], stack.env["STEADYHAND_API_KEY"])
        )
        rig.first = rig.record()
        assert rig.save("invoice", rig.first).result["version"] == 1
        yield rig
