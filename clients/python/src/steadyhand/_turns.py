"""What direct and predict sessions have in common."""

from steadyhand import v1
from steadyhand._errors import repeatable_as
from steadyhand._services import id_or_new
from steadyhand._session import Session


class ActingSession(Session):
    def _send(
        self, request: v1.ActRequest, request_id: str | None, timeout: float | None
    ) -> v1.ActResponse:
        request.name = self.name
        request.request_id = id_or_new(request_id)
        planner = self._services.planner
        return self._all_done(planner.call(planner.stub.Act, request, waits=True, timeout=timeout))

    def _send_for_picture(
        self, request: v1.ActRequest, request_id: str | None, timeout: float | None
    ) -> v1.ActResponse:
        response = self._send(request, request_id, timeout)
        picture = _last_picture(response)
        wanted = not response.image and not request.omit_image
        if picture is not None and wanted and self._services.has_recorder:
            # It was too large for the answer.
            with repeatable_as(request.request_id):
                response.image = self._services.recorder.read(picture.image.sha256)
        return response


def _last_picture(response: v1.ActResponse) -> v1.Frame | None:
    for result in reversed(response.results):
        if result.observation.grid.HasField("picture"):
            return result.observation.grid.picture
        if result.HasField("frame"):
            return result.frame
    return None
