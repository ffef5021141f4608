"""The client's calls on the record of many sessions."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from typing import Literal, Protocol, TypeVar, Unpack

from steadyhand import v1
from steadyhand._errors import repeatable_as
from steadyhand._filters import Filter, to_filter
from steadyhand._messages import Spec, session_name, to_commit, to_edit
from steadyhand._services import Page, Services, id_or_new, pages

Kept = timedelta | Literal["forever"] | None

_GROUPINGS = {
    None: v1.GROUPING_UNSPECIFIED,
    "day": v1.GROUPING_DAY,
    "model": v1.GROUPING_MODEL,
    "label": v1.GROUPING_LABEL,
}


class _BulkRequest(Protocol):
    page_token: str
    request_id: str


BulkRequest = TypeVar("BulkRequest", bound=_BulkRequest)


def _all_pages(send: Callable[[BulkRequest], Page], request: BulkRequest) -> list[Page]:
    """Each page has an id that follows from the first one's, so a repeat gets the same answers."""
    first_id = request.request_id
    answers: list[Page] = []
    with repeatable_as(first_id):
        for page in pages(send, request):
            answers.append(page)
            request.request_id = f"{first_id}-page-{len(answers) + 1}"
    return answers


class Records:
    """A part of `Client`."""

    _services: Services

    def sessions(self, **conditions: Unpack[Filter]) -> Iterator[v1.Session]:
        """Yields the sessions that match, newest first. `in_doubt=True` is the review list."""
        recorder = self._services.recorder
        for page in pages(
            lambda request: recorder.call(recorder.stub.ListSessions, request),
            v1.ListSessionsRequest(filter=to_filter(conditions)),
        ):
            yield from page.sessions

    def totals(
        self,
        by: Literal["day", "model", "label"] | None = None,
        *,
        first_day: date | None = None,
        last_day: date | None = None,
        label_key: str = "",
        label_value: str | None = None,
        model: str = "",
    ) -> Iterator[v1.Total]:
        """Yields sums over the sessions that have ended. Days are those of creation, in UTC."""
        if by not in _GROUPINGS:
            raise ValueError(f"totals are by 'day', 'model' or 'label', not {by!r}")
        recorder = self._services.recorder
        for page in pages(
            lambda request: recorder.call(recorder.stub.ListTotals, request),
            v1.ListTotalsRequest(
                group_by=_GROUPINGS[by],
                first_day=first_day.isoformat() if first_day else "",
                last_day=last_day.isoformat() if last_day else "",
                label_key=label_key,
                label_value=label_value,
                model=model,
            ),
        ):
            yield from page.totals

    def failures(
        self, *, max_sessions: int = 0, **conditions: Unpack[Filter]
    ) -> v1.ListFailureGroupsResponse:
        """Groups the newest failures by reason and goal. `more`: older ones were left out."""
        recorder = self._services.recorder
        request = v1.ListFailureGroupsRequest(
            filter=to_filter(conditions), max_sessions=max_sessions
        )
        return recorder.call(recorder.stub.ListFailureGroups, request)

    def resolve_sessions(
        self,
        *,
        posted: bool,
        note: str = "",
        request_id: str | None = None,
        **conditions: Unpack[Filter],
    ) -> list[str]:
        """Resolves the sessions in doubt that match, and returns their names."""
        recorder = self._services.recorder
        answers = _all_pages(
            lambda request: recorder.call(recorder.stub.ResolveSessions, request),
            v1.ResolveSessionsRequest(
                filter=to_filter(conditions),
                commit=to_commit(posted),
                note=note,
                request_id=id_or_new(request_id),
            ),
        )
        return [name for answer in answers for name in answer.sessions]

    def retry_sessions(
        self,
        *,
        changes: Spec = None,
        clear: Sequence[str] = (),
        request_id: str | None = None,
        **conditions: Unpack[Filter],
    ) -> list[v1.RetryOutcome]:
        """Retries those that match and have no retry. A refusal is an outcome without `retry`."""
        planner = self._services.planner
        answers = _all_pages(
            lambda request: planner.call(planner.stub.RetrySessions, request),
            v1.RetrySessionsRequest(
                filter=to_filter(conditions),
                edit=to_edit(changes, clear),
                request_id=id_or_new(request_id),
            ),
        )
        return [outcome for answer in answers for outcome in answer.outcomes]

    def retention(self) -> v1.Retention:
        recorder = self._services.recorder
        return recorder.call(recorder.stub.GetRetention, v1.GetRetentionRequest())

    def set_retention(
        self, *, images: Kept = None, events: Kept = None, request_id: str | None = None
    ) -> v1.Retention:
        """A time that is left out stays. A shorter one also deletes from past sessions."""
        given: dict[Literal["images", "events"], Kept] = {"images": images, "events": events}
        request = v1.SetRetentionRequest(request_id=id_or_new(request_id))
        with repeatable_as(request.request_id):
            old = self.retention() if images is None or events is None else v1.Retention()
        for name, kept in given.items():
            if isinstance(kept, timedelta):
                getattr(request, name).FromTimedelta(kept)
            elif kept is None and old.HasField(name):
                getattr(request, name).CopyFrom(getattr(old, name))
            elif kept not in (None, "forever"):
                raise TypeError(f"{name} is a timedelta or 'forever', not {kept!r}")
        recorder = self._services.recorder
        return recorder.call(recorder.stub.SetRetention, request)

    def hold_all(
        self, reason: str = "", *, release: bool = False, request_id: str | None = None
    ) -> None:
        """Places or lifts a legal hold on every session of the tenant, also later ones."""
        recorder = self._services.recorder
        request = v1.SetLegalHoldRequest(
            whole_tenant=True, release=release, reason=reason, request_id=id_or_new(request_id)
        )
        recorder.call(recorder.stub.SetLegalHold, request)

    def ledger(self, session: str | None = None) -> Iterator[v1.SignedEntry]:
        """Yields the tenant's ledger, or its entries on a session, oldest first, unchecked."""
        recorder = self._services.recorder
        for page in pages(
            lambda request: recorder.call(recorder.stub.ListLedger, request),
            v1.ListLedgerRequest(session="" if session is None else session_name(session)),
        ):
            yield from page.entries
