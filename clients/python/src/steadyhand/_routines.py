"""The client's calls on routines. `Client.run_routine` runs one."""

from collections.abc import Iterator, Mapping, Sequence

from steadyhand import v1
from steadyhand._messages import (
    Json,
    Spec,
    session_name,
    to_edit,
    to_list,
    to_message,
    to_values,
)
from steadyhand._services import Services, id_or_new, pages


class Routines:
    """A part of `Client`."""

    _services: Services

    def save_routine(
        self,
        name: str,
        session: str,
        parameters: Mapping[str, str] | None = None,
        *,
        constants: Sequence[str] = (),
        ignored: Sequence[v1.IgnoredArea | Json] = (),
        changes: Spec = None,
        clear: Sequence[str] = (),
        request_id: str | None = None,
    ) -> v1.Routine:
        """Saves a verified session as the next version of `name`.

        `parameters` has each value that varies, exactly as it was typed. `changes` and `clear`
        edit the spec as for a retry. Raises `UnexplainedText` or `NotReplayable`.
        """
        planner = self._services.planner
        request = v1.SaveRoutineRequest(
            name=name,
            session=session_name(session),
            parameters=to_values(parameters),
            constants=to_list(constants),
            ignored=[to_message(v1.IgnoredArea, area) for area in ignored],
            edit=to_edit(changes, clear),
            request_id=id_or_new(request_id),
        )
        return planner.call(planner.stub.SaveRoutine, request)

    def routine(self, name: str, version: int = 0) -> v1.Routine:
        """That version, or else the newest. Raises `RoutineNotFound`."""
        recorder = self._services.recorder
        request = v1.GetRoutineRequest(name=name, version=version)
        return recorder.call(recorder.stub.GetRoutine, request)

    def routines(self, name: str = "") -> Iterator[v1.Routine]:
        """Yields the newest version of each, or every version of `name`, without their steps."""
        recorder = self._services.recorder
        for page in pages(
            lambda request: recorder.call(recorder.stub.ListRoutines, request),
            v1.ListRoutinesRequest(name=name),
        ):
            yield from page.routines

    def delete_routine(self, name: str, version: int, *, request_id: str | None = None) -> None:
        """Deletes one version for good. Sessions that have it go on."""
        recorder = self._services.recorder
        request = v1.DeleteRoutineRequest(
            name=name, version=version, request_id=id_or_new(request_id)
        )
        recorder.call(recorder.stub.DeleteRoutine, request)
