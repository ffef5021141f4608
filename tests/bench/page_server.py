"""Serves the files of pages/, and takes their reports."""

import contextlib
import json
import mimetypes
import queue
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from programs import TIMEOUT_SECONDS, BenchError

PAGES = {path.name: path for path in Path(__file__).with_name("pages").iterdir()}


class PageServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), PageHandler)
        self.reports: queue.Queue[Any] = queue.Queue()
        # A report to /drawn is held until there is one of these to answer it with.
        self.orders: queue.Queue[str] = queue.Queue()

    def url(self, page: str) -> str:
        return f"http://127.0.0.1:{self.server_port}/{page}"

    def next_report(self) -> Any:
        try:
            return self.reports.get(timeout=TIMEOUT_SECONDS)
        except queue.Empty:
            raise BenchError("the page in Chromium did not report") from None


class PageHandler(BaseHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        """`?ms=80` stands for a server that takes that long."""
        url = urlsplit(self.path)
        time.sleep(int(parse_qs(url.query).get("ms", ["0"])[0]) / 1000)
        page = PAGES.get(url.path.removeprefix("/"))
        if page is None:
            self.send_error(404)
        else:
            self.answer(page.read_bytes(), mimetypes.guess_type(page)[0] or "text/plain")

    def do_POST(self) -> None:
        self.server.reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        order = self.server.orders.get() if self.path == "/drawn" else ""
        self.answer(order.encode(), "text/plain")

    def answer(self, body: bytes, media_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


@contextlib.contextmanager
def page_server() -> Iterator[PageServer]:
    with PageServer() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
