"""One tab for all tests: a new window costs Chromium seconds, and so does loading the console."""

import contextlib

import product

from .helpers import button

VIEWPORT = {"width": 1440, "height": 900}


class Tab:
    def __init__(self, rig):
        self.rig = rig
        self.errors, self.urls = [], []
        self.context = rig.browser.new_context(
            base_url=rig.origin,
            viewport=VIEWPORT,
            timezone_id="Asia/Tokyo",
            permissions=["clipboard-write"],
            # Without a graphics card, a spinner keeps a core busy.
            reduced_motion="reduce",
        )
        self.context.set_default_timeout(product.PATIENCE * 1000)
        # The console repeats a lost call for 10 s by this clock, which a slow machine may use up.
        self.context.add_init_script("performance.now = () => 0")
        # Chromium reports a violation of the Content-Security-Policy as an error here.
        self.context.on(
            "console", lambda line: line.type == "error" and self.errors.append(line.text)
        )
        self.context.on("weberror", lambda error: self.errors.append(str(error.error)))
        self.context.on("request", lambda request: self.urls.append(request.url))
        self.page = self.context.new_page()
        # The key that the console is loaded with, if a test has left it in good order.
        self.idle_with = None

    def _start_over(self, key):
        self.page.goto("about:blank")
        self.context.clear_cookies()
        if key is not None:
            assert self.context.request.post("/auth/sign-in", data={"key": key}).ok

    def _change_key(self, key):
        button(self.page, "Sign out").click()
        self.page.get_by_label("API key").fill(key)
        self.page.keyboard.press("Enter")
        button(self.page, "Sign out").wait_for()

    @contextlib.contextmanager
    def at(self, address, key=..., expected=(), viewport=VIEWPORT):
        """Fails on a request to another origin, and on an error that `expected` has no part of."""
        page, key = self.page, self.rig.key if key is ... else key
        idle_with, self.idle_with = self.idle_with, None
        if key is None or idle_with is None:
            self._start_over(key)
        elif key != idle_with:
            self._change_key(key)
        self.errors.clear()
        self.urls.clear()
        page.set_viewport_size(viewport)
        page.goto(f"/#{address}")
        try:
            yield page
        finally:
            print("The page's errors:", self.errors)
            page.unroute_all()
        if key is not None:
            # This ends the page's polls and streams.
            page.goto("/#/nowhere")
            page.get_by_role("heading", name="No such page").wait_for()
        assert [e for e in self.errors if not any(part in e for part in expected)] == []
        assert [u for u in self.urls if not u.startswith((self.rig.origin + "/", "data:"))] == []
        self.idle_with = key
