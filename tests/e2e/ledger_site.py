"""An invoice form on loopback that reports every input it gets, and can drift in many ways."""

import contextlib
import html
import http.server
import math
import threading
import time
from types import SimpleNamespace
from urllib.parse import parse_qsl

# Each control has a colour of its own, by which the stand-in finds it.
COLOURS = {
    "invoice": "#ffe0a0",
    "amount": "#a0e0ff",
    "date": "#c0ffc0",
    "centre": "#ffc0e0",
    "pin": "#d0c0ff",
    "urgent": "#00c0c0",
    "transfer": "#c0c000",
    "review": "#ff8000",
    "post": "#00c000",
    "posted": "#c000c0",
}
FIELDS = ["invoice", "vendor", "amount", "currency", "date", "memo", "centre", "pin"]
SLOW = 1.5

PAGE = """<!doctype html><meta charset=utf-8><title>{title}</title>
<style>
  body {{ font: 16px sans-serif; margin: 0; padding: {top}px 24px }}
  label {{ display: block; margin: 6px 0 }}
  label span {{ display: inline-block; width: 120px }}
  input {{ font: inherit; width: 280px; border: 1px solid #888; padding: 2px 4px }}
  input[type=checkbox] {{ width: auto }}
  b {{ display: inline-block; width: 60px; height: 14px }}
  button {{ font: inherit; border: 0; padding: 8px 28px }}
  .over {{ position: fixed; background: #fee; border: 1px solid #c00; padding: 4px 12px }}
</style>
<body spellcheck=false>{body}
<script>
  // Waits for the answer, so that the log is in order and outlasts the page.
  const tell = (path, text) => {{
    const request = new XMLHttpRequest();
    request.open("POST", path, false);
    request.send(text);
  }};
  const named = (node) => node.closest("[id]")?.id ?? "nothing";
  addEventListener("mousedown", (event) => tell("/log", "click " + named(event.target)), true);
  let typing;
  addEventListener("keydown", (event) => {{
    const input = (event.key === "Tab" ? "tab " : "type ") + named(event.target);
    if (input !== typing) tell("/log", input);
    typing = input;
  }}, true);
  const show = (style, text) => document.body.insertAdjacentHTML(
    "beforeend", `<div class=over id=intruder style="${{style}}">${{text}}</div>`);
  const after = (id, work) => document.getElementById(id)?.addEventListener("focus", work);
  requestAnimationFrame(() => requestAnimationFrame(() => fetch("/drawn" + location.pathname)));
  {script}
</script>"""

SCRIPTS = {
    "blank while loading": "onsubmit = () => { document.body.hidden = true }",
    "pop-up": "after('amount', () => show('inset: 20% 15%', 'Rate this page!'))",
    "alert": "after('amount', () => { alert('The period is closed'); window.alert = () => {} })",
    "error banner": "after('vendor', () => show('right: 4px; bottom: 4px', 'Duplicate invoice'))",
    "tab order": "vendor.tabIndex = -1",
    "filled field": "amount.value = '99.00'",
    "stolen focus": "after('amount', () => setTimeout(() => memo.focus()))",
}


def form(drift):
    order = list(FIELDS)
    if drift == "swapped fields":
        order[2], order[4] = order[4], order[2]
    rows = "".join(
        f"<label><span>{name.title()}</span><input id={name} name={name} autocomplete=off "
        f'style="background: {COLOURS.get(name, "#fff")}"></label>'
        for name in order
    )
    boxes = "".join(
        f"<label id={name}><span>{name.title()}</span><input type=checkbox name={name}> "
        f'<b style="background: {COLOURS[name]}"></b></label>'
        for name in ("urgent", "transfer")
    )
    return (
        "<h3>New invoice</h3><form method=post action=/review>"
        f"{rows}{boxes}<p>Your cost centre is 4711.</p>"
        f'<button id=review style="background: {COLOURS["review"]}">Review</button></form>'
    )


def review(drift, draft):
    number = "INV-6003" if drift == "another record" else draft["invoice"]
    label = "Delete" if drift == "renamed button" else "Post"
    return (
        f"<h3>Review</h3><p>Invoice {html.escape(number)} is ready</p>"
        f"<p>It comes to {html.escape(draft['amount'])} in all</p><form method=post action=/post>"
        f"<button id=post {'disabled' * (drift == 'disabled button')} "
        f'style="background: {COLOURS["post"]}">{label}</button></form>'
    )


@contextlib.contextmanager
def ledger_site():
    # `drawn` is when the browser showed the form or the review that it last asked for.
    site = SimpleNamespace(drift="", inputs=[], draft={}, posted=[], drawn=math.inf)

    def page(path, text):
        if path in ("/", "/review"):
            site.drawn = math.inf
        if path == "/review":
            site.draft = dict(parse_qsl(text, keep_blank_values=True))
            time.sleep(SLOW * (site.drift == "slow and shifted"))
            if site.drift == "signed out":
                return "Sign in", "<h3>Your session has expired</h3>"
            return "Ledger", review(site.drift, site.draft)
        if path == "/post":
            time.sleep(SLOW * (site.drift == "slow and shifted"))
            site.posted.append(site.draft)
            return "Ledger", (
                f'<h3>Posted</h3><b style="background: {COLOURS["posted"]}"></b>'
                f"<p>The voucher is {7000 + len(site.posted)}.</p>"
            )
        return "Ledger", form(site.drift)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            if self.path == "/log":
                site.inputs.append(text)
                body = ""
            elif self.path in ("/drawn/", "/drawn/review"):
                site.drawn = time.time()
                body = ""
            elif self.path == "/last":
                last = site.posted[-1] if site.posted else {}
                body = "|".join(last.get(name, "") for name in FIELDS if name != "pin")
            else:
                title, content = page(self.path, text)
                shifted = "shifted receipt" if self.path == "/post" else "slow and shifted"
                top = 49 if site.drift == shifted else 12
                script = SCRIPTS.get(site.drift, "")
                body = PAGE.format(title=title, top=top, body=content, script=script)
            self.send_response(200)
            self.send_header("content-type", "text/html; charset=utf-8")
            self.send_header("content-length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site.origin = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            server.shutdown()
