"""A predict session."""

from steadyhand import actions as make
from steadyhand import v1
from steadyhand._errors import raise_unless_succeeded, repeatable_as
from steadyhand._services import id_or_new
from steadyhand._turns import ActingSession

# Leaves room for the words within a request's 4 MiB.
_MOST_INLINE_BYTES = 3 << 20


class Predictor(ActingSession):
    """A model that says what to do on the caller's own screen. See `Client.predictor`."""

    def predict(
        self,
        screenshot: bytes,
        instruction: str = "",
        *,
        last_goal: bool = False,
        verify_only: bool = False,
        failure: v1.ActionFailure | None = None,
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> v1.PredictResponse:
        """Takes a PNG or a JPEG of the screen after the last answer's actions.

        The answer's status is CONTINUE or DONE. A session that fails raises a `SessionError`.
        """
        planner = self._services.planner
        request = v1.PredictRequest(
            name=self.name,
            instruction=instruction,
            last_goal=last_goal,
            verify_only=verify_only,
            failure=failure,
            request_id=id_or_new(request_id),
        )
        self._attach(screenshot, request)
        response = planner.call(planner.stub.Predict, request, waits=True, timeout=timeout)
        if response.HasField("result"):
            raise_unless_succeeded(self.name, response.state, response.result)
        return response

    def look(
        self,
        *actions: v1.Action,
        screenshot: bytes | None = None,
        note: str = "",
        omit_image: bool = False,
        request_id: str | None = None,
        timeout: float | None = None,
    ) -> v1.ActResponse:
        """Runs `observe`, `preview` or `screenshot` on this screenshot, or else on the last one.

        No model is called. It answers and raises as `Desktop.act` does.
        """
        request = v1.ActRequest(
            actions=actions, note=note, omit_image=omit_image, request_id=id_or_new(request_id)
        )
        if screenshot is not None:
            self._attach(screenshot, request)
        return self._send_for_picture(request, request.request_id, timeout)

    def observe(
        self,
        screenshot: bytes | None = None,
        *,
        words: bool = False,
        grid: tuple[int, int] | None = None,
    ) -> v1.Observation:
        """As `Desktop.observe`, on this screenshot or else on the last one."""
        action = make.observe(words=words, grid=grid)
        return self.look(action, screenshot=screenshot, omit_image=True).results[0].observation

    def preview(self, *actions: v1.Action, screenshot: bytes | None = None) -> v1.ActionResult:
        """As `Desktop.preview`. The `resolved` actions are yours to carry out."""
        return self.look(make.preview(*actions), screenshot=screenshot, omit_image=True).results[0]

    def _attach(self, screenshot: bytes, request: v1.PredictRequest | v1.ActRequest) -> None:
        if len(screenshot) > _MOST_INLINE_BYTES:
            with repeatable_as(request.request_id):
                request.uploaded_screenshot.CopyFrom(self._services.planner.store(screenshot))
        else:
            request.screenshot = screenshot
