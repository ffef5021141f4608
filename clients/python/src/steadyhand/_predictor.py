"""A predict session."""

from steadyhand import v1
from steadyhand._errors import raise_unless_succeeded, repeatable_as
from steadyhand._services import id_or_new
from steadyhand._session import Session

# Leaves room for the words within a request's 4 MiB.
_MOST_INLINE_BYTES = 3 << 20


class Predictor(Session):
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
        if len(screenshot) > _MOST_INLINE_BYTES:
            with repeatable_as(request.request_id):
                request.uploaded_screenshot.CopyFrom(planner.store(screenshot))
        else:
            request.screenshot = screenshot
        response = planner.call(planner.stub.Predict, request, waits=True, timeout=timeout)
        if response.HasField("result"):
            raise_unless_succeeded(self.name, response.state, response.result)
        return response
