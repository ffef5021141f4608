"""A stack with its gateway, and a Chromium for the console."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

import product
from logged_app import shared_folder

SCREEN = (1600, 1000)
FORM = """exec env LC_ALL=C.UTF-8 NO_AT_BRIDGE=1 GDK_DPI_SCALE=3.2 stdbuf -oL \
yad --form --title='New invoice' --geometry=1300x620+150+140 --borders=48 --align=right \
--field='Vendor <span background="#e6194b">    </span>' \
--field='Number <span background="#3cb44b">    </span>' \
--field='Note <span background="#911eb4">    </span>' \
--button='<span background="#ffe119">  Submit  </span>:0' >>"$1"
"""


class Rig:
    def __init__(self, stack, shared, browser):
        self.stack, self.shared, self.browser = stack, shared, browser
        self.origin = stack.env["STEADYHAND_GATEWAY"]
        self.key = stack.env["STEADYHAND_API_KEY"]

    def call(self, method, **request):
        return self.stack.post(f"/v1/{method}", request)

    def create(self, task=None, **spec):
        goals = [{"task": task}] if task else []
        return self.call("Planner/CreateSession", spec={"goals": goals, **spec})["name"]

    def sessions(self, **wanted):
        return self.call("Recorder/ListSessions", filter=wanted, pageSize=1000).get("sessions", [])

    def ended(self, name):
        return self.call("Planner/WaitSession", name=name)

    def waiting(self, name):
        return self.call("Planner/WaitSession", name=name, waitsAfter=0)

    def new_key(self, owner, *roles):
        roles = [f"ROLE_{role.upper()}" for role in roles]
        return self.call("Keys/CreateKey", owner=owner, roles=roles)["secret"]

    def cancel_all(self):
        states = [f"SESSION_STATE_{state}" for state in ("QUEUED", "RUNNING", "WAITING")]
        for session in self.sessions(states=states):
            self.call("Planner/CancelSession", name=session["name"])

    def invoice(self):
        """A spec with a form whose Submit needs approval, and the file that the form prints to."""
        with tempfile.NamedTemporaryFile(dir=self.shared, delete=False) as file:
            printed = Path(file.name)
        printed.chmod(0o666)
        buttons = {"x": 150, "y": 600, "width": 1350, "height": 250}
        return printed, {
            "desktop": {
                "applications": [{"command": ["sh", "-c", FORM, "sh", str(printed)]}],
                # Text that is drawn after its screenshot would void a yes, or spoil a routine.
                "settle": {"firstChange": "1s", "quiet": "1s", "timeout": "5s"},
            },
            "policy": {
                "blockedKeys": ["escape"],
                "approvals": [{"name": "Posting an invoice", "regions": [buttons]}],
            },
        }


@contextlib.contextmanager
def start(executors=2):
    script = (Path(__file__).parent / "console_script.yaml").read_text()
    chromium = shutil.which("chromium")
    assert chromium, "chromium is not on the PATH"
    expect.set_options(timeout=product.PATIENCE * 1000)
    with shared_folder() as shared, sync_playwright() as playwright:
        flags = [f"--share={shared}", f"--executors={executors}", "--screen={}x{}".format(*SCREEN)]
        with (
            product.start(script, flags=flags) as stack,
            playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]) as browser,
        ):
            yield Rig(stack, shared, browser)
