"""A session of any mode, and the result of one that succeeded."""

import contextlib
import json
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from steadyhand import v1
from steadyhand._errors import ActionFailed, ActionInDoubt, TimedOut, raise_unless_succeeded
from steadyhand._messages import Spec, session_name, to_commit, to_edit, to_list
from steadyhand._services import Services, id_or_new, pages

if TYPE_CHECKING:
    from steadyhand._client import Client

_WAIT_SLICE_SECONDS = 10
_EVENT_KINDS = {kind.name for kind in v1.Event.DESCRIPTOR.oneofs_by_name["kind"].fields}


@dataclass(frozen=True)
class Result:
    """A success. Every other ending is an exception."""

    name: str
    #: The model's closing words.
    message: str
    #: What stands behind the success: "CHECKED", "MODEL_VERIFIED" or "UNVERIFIED".
    verification: str
    #: The object that satisfies the spec's `result_schema`, or None without one.
    value: Any
    session: v1.Session = field(repr=False)
    _services: Services = field(repr=False, compare=False)

    @property
    def routine_doubt(self) -> str:
        """Why its routine stopped and left the rest to the model. Empty if it did not."""
        return self.session.routine_doubt

    def output(self, path: str) -> bytes:
        """Downloads one of the spec's `outputs`. KeyError: it was not stored."""
        stored = {file.path: file.content for file in self.session.result.outputs}
        return self._services.recorder.read(stored[path].sha256)


class Session:
    """A handle on the session `name`, which is "sessions/ID" or the ID. It holds no state."""

    def __init__(self, client: "Client", name: str) -> None:
        self._client = client
        self._services = client._services
        self.name = session_name(name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    def get(self) -> v1.Session:
        planner = self._services.planner
        return planner.call(planner.stub.GetSession, v1.GetSessionRequest(name=self.name))

    def wait(self, timeout: float | None = None, *, waits_after: int | None = None) -> v1.Session:
        """Returns it once it has ended, or as it stands after `timeout` seconds.

        With `waits_after`, also once it has an open wait whose id is higher.
        """
        planner = self._services.planner
        request = v1.WaitSessionRequest(name=self.name, waits_after=waits_after)
        if timeout is None:
            return planner.call(planner.stub.WaitSession, request, waits=True)
        deadline = time.monotonic() + timeout
        while True:
            # In slices that end before an attempt does, since a repeat would start the time anew.
            left = max(deadline - time.monotonic(), 0)
            request.timeout.FromTimedelta(timedelta(seconds=min(left, _WAIT_SLICE_SECONDS)))
            session = planner.call(planner.stub.WaitSession, request)
            asks = waits_after is not None and any(w.id > waits_after for w in session.waits)
            if asks or session.HasField("result") or time.monotonic() >= deadline:
                return session

    def result(self, timeout: float | None = None) -> Result:
        """Waits for its end. Raises a `SessionError` unless it succeeded, or `TimedOut`."""
        session = self.wait(timeout)
        if not session.HasField("result"):
            raise TimedOut(f"{self.name} has not ended after {timeout} s, and goes on")
        result = session.result
        raise_unless_succeeded(self.name, session.state, result)
        verification = v1.Verification.DESCRIPTOR.values_by_number.get(result.verification)
        return Result(
            self.name,
            result.message,
            verification.name.removeprefix("VERIFICATION_") if verification else "",
            json.loads(result.value) if result.value else None,
            session,
            self._services,
        )

    def watch(
        self,
        after: int = 0,
        *,
        on_text: Callable[[v1.LiveText], object] | None = None,
        timeout: float | None = None,
    ) -> Generator[v1.Event, None, None]:
        """Yields each event after that sequence number, once and in order, up to the last.

        `on_text` gets the model's words as they are written. Some may be missed. Raises `TimedOut`
        if the last event has not come after `timeout` seconds.
        """
        planner = self._services.planner
        request = v1.WatchSessionRequest(name=self.name, after_sequence=after)
        items = planner.follow(planner.stub.WatchSession, request, timeout)
        with contextlib.closing(items):
            for item in items:
                if item.HasField("event"):
                    request.after_sequence = item.event.sequence
                    yield item.event
                elif on_text and item.HasField("live_text"):
                    on_text(item.live_text)

    def history(self, *, follow: bool = False, kinds: Sequence[str] = ()) -> Iterator[v1.Event]:
        """Yields its events so far, or with `follow` up to the last. It needs no planner.

        `kinds` keeps only those of such kinds as "batch_refused".
        """
        kinds = to_list(kinds)
        if unknown := set(kinds) - _EVENT_KINDS:
            raise ValueError(f"{min(unknown)!r} is no kind of event: {sorted(_EVENT_KINDS)}")
        recorder = self._services.recorder
        if not follow:
            for page in pages(
                lambda request: recorder.call(recorder.stub.ListEvents, request),
                v1.ListEventsRequest(session=self.name, kinds=kinds),
            ):
                yield from page.events
            return
        place = v1.FollowEventsRequest(session=self.name)
        with contextlib.closing(recorder.follow(recorder.stub.FollowEvents, place)) as events:
            for event in events:
                place.after_sequence = event.sequence
                if not kinds or event.WhichOneof("kind") in kinds:
                    yield event

    def watch_screen(self) -> Generator[v1.LiveFrame, None, None]:
        """Yields its screen, and again on each change, until it ends."""
        planner = self._services.planner
        return planner.follow(planner.stub.WatchScreen, v1.WatchScreenRequest(name=self.name))

    def respond(
        self, wait_id: int, response: bool | str | v1.Response, *, request_id: str | None = None
    ) -> v1.Session:
        """Ends a wait with a yes or a no, a text, or a whole response."""
        if isinstance(response, bool):
            response = v1.Response(decision=v1.DECISION_YES if response else v1.DECISION_NO)
        elif isinstance(response, str):
            # With no decision, which the planner requires for an approval.
            response = v1.Response(text=response)
        elif not isinstance(response, v1.Response):
            raise TypeError(f"a response is a bool, a str or a v1.Response, not {response!r}")
        planner = self._services.planner
        request = v1.RespondRequest(
            name=self.name, wait_id=wait_id, response=response, request_id=id_or_new(request_id)
        )
        return planner.call(planner.stub.Respond, request)

    def send_message(self, text: str, *, request_id: str | None = None) -> v1.Session:
        """Tells its model something more."""
        planner = self._services.planner
        request = v1.SendMessageRequest(name=self.name, text=text, request_id=id_or_new(request_id))
        return planner.call(planner.stub.SendMessage, request)

    def cancel(self, reason: str = "", *, request_id: str | None = None) -> v1.Session:
        """Asks it to stop. Harmless if it has ended."""
        planner = self._services.planner
        request = v1.CancelSessionRequest(
            name=self.name, reason=reason, request_id=id_or_new(request_id)
        )
        return planner.call(planner.stub.CancelSession, request)

    def resolve(self, *, posted: bool, note: str = "", request_id: str | None = None) -> v1.Session:
        """Says whether it took effect, after it ended in doubt."""
        recorder = self._services.recorder
        request = v1.ResolveSessionRequest(
            name=self.name, commit=to_commit(posted), note=note, request_id=id_or_new(request_id)
        )
        return recorder.call(recorder.stub.ResolveSession, request)

    def retry(
        self, changes: Spec = None, *, clear: Sequence[str] = (), request_id: str | None = None
    ) -> "Session":
        """Queues its work again, and returns the new session.

        The fields that `clear` names are emptied first. A list in `changes` replaces one whole,
        but for `secrets`, which are merged by name.
        """
        planner = self._services.planner
        request = v1.RetrySessionRequest(
            name=self.name, edit=to_edit(changes, clear), request_id=id_or_new(request_id)
        )
        return Session(self._client, planner.call(planner.stub.RetrySession, request).name)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Saves its evidence as a tar archive, whole or not at all, for this user alone."""
        self._services.recorder.export(self.name, path)

    def hold(
        self, reason: str = "", *, release: bool = False, request_id: str | None = None
    ) -> None:
        """Places or lifts a legal hold, which keeps it from retention and deletion."""
        recorder = self._services.recorder
        request = v1.SetLegalHoldRequest(
            session=self.name, release=release, reason=reason, request_id=id_or_new(request_id)
        )
        recorder.call(recorder.stub.SetLegalHold, request)

    def delete(self, reason: str = "", *, request_id: str | None = None) -> None:
        """Deletes it for good. The ledger keeps `reason`."""
        recorder = self._services.recorder
        request = v1.DeleteSessionRequest(
            name=self.name, reason=reason, request_id=id_or_new(request_id)
        )
        recorder.call(recorder.stub.DeleteSession, request)

    def take_controls(self, *, request_id: str | None = None) -> v1.Session:
        """Pauses it, and returns once this key has its desktop."""
        planner = self._services.planner
        request = v1.TakeControlsRequest(name=self.name, request_id=id_or_new(request_id))
        return planner.call(planner.stub.TakeControls, request, waits=True)

    def send_input(self, *actions: v1.Action, request_id: str | None = None) -> v1.ActResponse:
        """Sends a person's input while this key has the controls. Raises as `Desktop.act` does."""
        planner = self._services.planner
        request = v1.SendInputRequest(
            name=self.name, actions=actions, request_id=id_or_new(request_id)
        )
        return self._all_done(planner.call(planner.stub.SendInput, request, waits=True))

    def return_controls(self, note: str = "", *, request_id: str | None = None) -> v1.Session:
        """Lets it go on. The model is told `note`."""
        planner = self._services.planner
        request = v1.ReturnControlsRequest(
            name=self.name, note=note, request_id=id_or_new(request_id)
        )
        return planner.call(planner.stub.ReturnControls, request, waits=True)

    def _all_done(self, response: v1.ActResponse) -> v1.ActResponse:
        outcomes = [result.outcome for result in response.results]
        if v1.OUTCOME_UNKNOWN in outcomes:
            raise ActionInDoubt(response, outcomes.index(v1.OUTCOME_UNKNOWN))
        if response.HasField("result"):
            raise_unless_succeeded(self.name, response.state, response.result)
        for index, outcome in enumerate(outcomes):
            if outcome != v1.OUTCOME_DONE:
                raise ActionFailed(response, index)
        return response
