"""A display that Chromium fills with text, which changes without the executor's help."""

import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mss
from PIL import Image

from page_server import PageServer, page_server
from programs import TIMEOUT_SECONDS, BenchError, first_line, running

Size = tuple[int, int]

# Places on text.html.
BUTTON = (100, 20)
FIELD = (700, 20)
INERT = (1000, 20)

STILL_SECONDS = 0.05


class TextScreen:
    def __init__(self, display: str, server: PageServer, camera: mss.MSS) -> None:
        self.display = display
        self._server = server
        self._camera = camera
        server.next_report()

    def grab(self) -> Image.Image:
        shot = self._camera.grab(self._camera.monitors[0])
        return Image.frombytes("RGB", shot.size, shot.raw, "raw", "BGRX")

    def change(self, what: str = "text") -> dict[str, Any]:
        """Shows all new text, or only another "mark". Returns the input that the page has had."""
        old = self._pixels()
        self._server.orders.put(what)
        state: dict[str, Any] = self._server.next_report()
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
def bare_display(size: Size, folder: Path) -> Iterator[str]:
    """Runs Xvfb with openbox, and gives the display's name."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", f"{size[0]}x{size[1]}x24"]
    with running(command, folder) as xvfb:
        display = ":" + first_line(xvfb)
        with running(["openbox"], folder, display, XCOMPOSEFILE="/dev/null"):
            yield display


@contextlib.contextmanager
def text_screen(size: Size, folder: Path) -> Iterator[TextScreen]:
    with (
        page_server() as server,
        bare_display(size, folder) as display,
        running(browser_command(server.url("text.html"), size, folder), folder, display),
        mss.MSS(display=display) as camera,
    ):
        yield TextScreen(display, server, camera)
