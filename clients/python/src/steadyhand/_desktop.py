"""A direct session."""

from collections.abc import Callable, Iterable

from steadyhand import actions as make
from steadyhand import browser, v1
from steadyhand._errors import GoalNotReached
from steadyhand._messages import Json, to_message
from steadyhand._turns import ActingSession


class Desktop(ActingSession):
    """A desktop of the pool, on which the caller decides what is done. See `Client.desktop`."""

    def act(
        self,
        *actions: v1.Action,
        note: str = "",
        frame_sha256: str = "",
        omit_image: bool = False,
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> v1.ActResponse:
        """Runs the actions once, in order. The answer's `image` is a PNG of the last frame.

        With `frame_sha256`, none is sent if the screen has changed since that frame.
        Raises `ActionFailed` or `ActionInDoubt` unless all were done. A large picture comes from
        the recorder, so a client without that address gets none.
        """
        request = v1.ActRequest(
            actions=actions, note=note, frame_sha256=frame_sha256, omit_image=omit_image
        )
        return self._send_for_picture(request, request_id, timeout)

    def screenshot(self) -> bytes:
        """The screen as a PNG."""
        response = self.act(make.screenshot())
        # Without a recorder, this says that one is needed.
        return response.image or self._services.recorder.read(
            response.results[0].frame.image.sha256
        )

    def observe(
        self, *, words: bool = False, grid: tuple[int, int] | None = None
    ) -> v1.Observation:
        """The windows, and if asked for the words on the screen and a grid of rows and columns."""
        return self._result_of(make.observe(words=words, grid=grid)).observation

    def preview(self, *actions: v1.Action) -> v1.ActionResult:
        """Sends nothing. The result has the actions `resolved` to points, and any `approval`."""
        return self._result_of(make.preview(*actions))

    def clipboard(self) -> str:
        """Its text. Raises `ValueError` if that is more than a result holds."""
        result = self._result_of(make.read_clipboard())
        if result.omitted_output_bytes:
            raise ValueError(f"the clipboard holds {result.omitted_output_bytes} bytes too many")
        return result.output.decode(errors="replace")

    def page_text(self, root: browser.Element | None = None) -> str:
        """All the visible text of the browser's page, or of an element, however long."""
        return self._read_on(lambda offset: browser.read_text(root, offset=offset))

    def page_html(self, root: browser.Element | None = None) -> str:
        """The same for its HTML."""
        return self._read_on(lambda offset: browser.read_html(root, offset=offset))

    def done(
        self,
        summary: str = "",
        *,
        checks: Iterable[v1.Check | Json] = (),
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> v1.Grade:
        """Claims the open goal and returns its grade. After the last one the session has succeeded.

        Raises `GoalNotReached` if one of these checks, or of the goal's own, fails.
        """
        claim = v1.Done(summary=summary, checks=[to_message(v1.Check, check) for check in checks])
        response = self._send(v1.ActRequest(done=claim, omit_image=True), request_id, timeout)
        if not response.grade.reached:
            raise GoalNotReached(response.grade.finding or response.message)
        return response.grade

    def _result_of(self, action: v1.Action) -> v1.ActionResult:
        return self.act(action, omit_image=True).results[0]

    def _read_on(self, reading: Callable[[int], v1.Action]) -> str:
        results = [self._result_of(reading(0))]
        while results[-1].next_offset:
            results.append(self._result_of(reading(results[-1].next_offset)))
        return b"".join(result.output for result in results).decode(errors="replace")
