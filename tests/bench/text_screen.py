"""A display that Chromium fills with text, which changes without the executor's help."""

import contextlib
import json
import os
import queue
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import mss
from PIL import Image

from programs import TIMEOUT_SECONDS, BenchError, first_line, running

Size = tuple[int, int]

# Places on page.html.
BUTTON = (100, 20)
FIELD = (700, 20)
INERT = (1000, 20)

STILL_SECONDS = 0.05


class PageServer(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), PageHandler)
        self.drawn: queue.Queue[dict[str, Any]] = queue.Queue()
        self.wanted = threading.Semaphore(0)


class PageHandler(BaseHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        self.answer(Path(__file__).with_name("page.html").read_bytes())

    def do_POST(self) -> None:
        self.server.drawn.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.wanted.acquire()
        self.answer(b"")

    def answer(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


class TextScreen:
    def __init__(self, display: str, server: PageServer, camera: mss.MSS) -> None:
        self.display = display
        self._server = server
        self._camera = camera
        self._await_page()

    def grab(self) -> Image.Image:
        shot = self._camera.grab(self._camera.monitors[0])
        return Image.frombytes("RGB", shot.size, shot.raw, "raw", "BGRX")

    def change(self) -> dict[str, Any]:
        """Shows all new text, and returns the input that the page has had."""
        old = self._pixels()
        self._server.wanted.release()
        state = self._await_page()
        deadline = time.monotonic() + TIMEOUT_SECONDS
        last = old
        while time.monotonic() < deadline:
            time.sleep(STILL_SECONDS)
            now = self._pixels()
            if now == last != old:
                return state
            last = now
        raise BenchError("the new text never came to rest on the screen")

    def _pixels(self) -> bytes:
        return bytes(self._camera.grab(self._camera.monitors[0]).raw)

    def _await_page(self) -> dict[str, Any]:
        try:
            return self._server.drawn.get(timeout=TIMEOUT_SECONDS)
        except queue.Empty:
            raise BenchError("Chromium did not draw the page") from None


def browser_command(url: str, size: Size, folder: Path) -> list[str]:
    return [
        "chromium",
        "--kiosk",
        "--test-type",  # No warning bar over the page.
        "--no-first-run",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-position=0,0",
        f"--window-size={size[0]},{size[1]}",
        f"--user-data-dir={folder / 'profile'}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        url,
    ]


@contextlib.contextmanager
def text_screen(size: Size, folder: Path) -> Iterator[TextScreen]:
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(PageServer())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        geometry = f"{size[0]}x{size[1]}x24"
        xvfb = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", geometry]
        display = ":" + first_line(stack.enter_context(running(xvfb, folder)))
        stack.enter_context(running(["openbox"], folder, display))
        url = f"http://127.0.0.1:{server.server_port}/"
        stack.enter_context(running(browser_command(url, size, folder), folder, display))
        yield TextScreen(display, server, stack.enter_context(mss.MSS(display=display)))
