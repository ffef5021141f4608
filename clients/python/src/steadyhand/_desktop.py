"""A direct session."""

from collections.abc import Iterable

from steadyhand import actions as make
from steadyhand import v1
from steadyhand._errors import GoalNotReached, repeatable_as
from steadyhand._messages import Json, to_message
from steadyhand._services import id_or_new
from steadyhand._session import Session


class Desktop(Session):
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
        response = self._send(request, request_id, timeout)
        frames = [result.frame for result in response.results if result.HasField("frame")]
        if frames and not response.image and not omit_image and self._services.has_recorder:
            # It was too large for the answer.
            with repeatable_as(request.request_id):
                response.image = self._services.recorder.read(frames[-1].image.sha256)
        return response

    def screenshot(self) -> bytes:
        """The screen as a PNG."""
        response = self.act(make.screenshot())
        # Without a recorder, this says that one is needed.
        return response.image or self._services.recorder.read(
            response.results[0].frame.image.sha256
        )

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

    def _send(
        self, request: v1.ActRequest, request_id: str | None, timeout: float | None
    ) -> v1.ActResponse:
        request.name = self.name
        request.request_id = id_or_new(request_id)
        planner = self._services.planner
        return self._all_done(planner.call(planner.stub.Act, request, waits=True, timeout=timeout))
