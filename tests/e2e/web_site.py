"""A small web application on loopback, which keeps what it is sent."""

import contextlib
import http.server
import threading
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

CLAUSES = [f"Clause {number}: the café keeps what it has not refunded." for number in range(1200)]
PAGES = {
    "/orders": """<!doctype html><title>Orders</title><body style="font: 24px sans-serif">
        <label>Order <input id=order></label>
        <button onclick="confirm('Sure?') && refund(order.value)">Refund</button>
        <p id=news>Nothing yet</p><a href=/terms target=_blank>Terms</a>
        <div style="position:fixed;left:300px;top:300px;width:60px;height:60px;background:#0c0"
             onclick="refund('square')"></div>
        <script>const refund = (id) =>
          fetch("/refund?order=" + id).then(() => news.textContent = "Refunded " + id)
        </script>""",
    "/refund": "OK",
    "/terms": "<title>Terms</title><p>" + "<p>".join(CLAUSES),
    "/erp/start": """<title>Invoice</title>
        <form method=post action=/erp/post>
          <label>Customer <input name=customer></label>
          <label>PIN <input name=pin></label>
          <label><input type=checkbox name=urgent> Urgent</label>
          <button style="position:fixed;left:900px;top:400px;width:60px;height:40px;
                         border:0;background:#ff8000" aria-label=Post></button>
        </form>
        <p id=echo></p>
        <script>document.forms[0].pin.oninput = e => echo.textContent = "PIN " + e.target.value
        </script>""",
    "/erp/post": "<title>Posted</title><h1>Invoice 7 is posted</h1>",
    "/erp/long": "<title>Long</title><pre>" + "a line of the ledger\n" * 2000 + "THE END</pre>",
    "/erp/warning": "<title>Warning</title><script>alert('Mind the period')</script>",
}


@contextlib.contextmanager
def web_site():
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            form = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
            fields = {name: value for name, [value] in parse_qs(form or url.query).items()}
            requests.append(SimpleNamespace(path=url.path, fields=fields, headers=self.headers))
            body = PAGES.get(url.path, "").encode()
            self.send_response(302 if url.path == "/erp/away" else 200 if body else 404)
            self.send_header("location", "/admin")
            self.send_header("content-type", "text/html; charset=utf-8")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield SimpleNamespace(
                origin=f"http://127.0.0.1:{server.server_port}",
                requests=requests,
                at=lambda path: [request for request in requests if request.path == path],
                refunds=lambda: [one.fields["order"] for one in requests if one.path == "/refund"],
            )
        finally:
            server.shutdown()
