"""The queries that are timed. load/year.h says which of the values in them are common or rare."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

LONG_SESSION = "sessions/long"
LONG_STEPS = 10_000
FAILED = ["SESSION_STATE_FAILED"]


@dataclass(frozen=True)
class Query:
    work: str
    method: str
    fields: dict[str, Any]
    # Which page: from 0 for the first to 1 for the last.
    depth: float = 0
    finds: bool = True


def ago(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days)


def between(since: int, before: int) -> dict[str, Any]:
    return {
        "created_since": {"seconds": int(ago(since).timestamp())},
        "created_before": {"seconds": int(ago(before).timestamp())},
    }


def sessions(work: str, depth: float = 0, finds: bool = True, **conditions: Any) -> Query:
    return Query(f"Sessions: {work}", "ListSessions", {"filter": conditions}, depth, finds)


def session_queries() -> list[Query]:
    payables, audit = {"team": "payables"}, {"team": "audit"}
    return [
        sessions("no filter"),
        sessions("a page in the middle", depth=0.5),
        sessions("common state", states=["SESSION_STATE_SUCCEEDED"]),
        sessions("rare state", states=["SESSION_STATE_WAITING"]),
        sessions("common reason", failure_reasons=["FAILURE_REASON_STEP_LIMIT"]),
        sessions("rare reason", failure_reasons=["FAILURE_REASON_RECORD_DIVERGED"]),
        sessions("since a month ago", created_since=between(30, 0)["created_since"]),
        sessions("before 11 months ago", created_before=between(365, 335)["created_before"]),
        sessions("a week half a year ago", **between(187, 180)),
        sessions("common label", labels=payables),
        sessions("rare label", labels=audit),
        sessions("unique label", labels={"record": "1000503"}),
        sessions("common model", model="sonnet"),
        sessions("rare model", model="trial"),
        sessions("common creator", creator="robot-3"),
        sessions("rare creator", creator="auditor"),
        sessions("common word", words="invoice"),
        sessions("rare word", words="reverse"),
        sessions("unique word", words="1000503"),
        sessions("unknown word", finds=False, words="zeppelin"),
        sessions("the review list", in_doubt=True),
        sessions("unretried", unretried=True),
        sessions("common failed goal", failed_goal="Enter order # for customer # in the CRM"),
        sessions("rare failed goal", failed_goal="Reverse the invoice"),
        sessions("legal hold", legal_hold=True),
        sessions("state, label and model", states=FAILED, labels=payables, model="sonnet"),
        sessions("the same, last page", depth=1, states=FAILED, labels=payables, model="sonnet"),
        sessions(
            "words, creator and time", words="post invoice", creator="robot-3", **between(300, 90)
        ),
        sessions("common word and rare label", words="invoice", labels=audit),
        sessions("common terms that never meet", finds=False, words="shipment", labels=payables),
    ]


def report_queries() -> list[Query]:
    def totals(work: str, by: str, **fields: Any) -> Query:
        return Query(f"Totals: {work}", "ListTotals", {"group_by": f"GROUPING_{by}"} | fields)

    month = {"first_day": f"{ago(60):%F}", "last_day": f"{ago(30):%F}"}
    return [
        Query("Failure groups", "ListFailureGroups", {}),
        Query("Failure groups of a model", "ListFailureGroups", {"filter": {"model": "sonnet"}}),
        totals("the year", "UNSPECIFIED"),
        totals("by day", "DAY", page_size=360),
        totals("by day, of a label's value", "DAY", label_key="team", label_value="payables"),
        totals(
            "of a unique label's value", "UNSPECIFIED", label_key="record", label_value="1000503"
        ),
        totals("by model", "MODEL"),
        totals("by model, of those with a unique label", "MODEL", label_key="record"),
        totals("by shared label", "LABEL", label_key="team"),
        totals("by shared label, of a month", "LABEL", label_key="team", page_size=5, **month),
        totals("by unique label", "LABEL", label_key="record"),
        totals("by unique label, of a month", "LABEL", label_key="record", **month),
        Query("Ledger: first page", "ListLedger", {}),
        Query("Ledger: last page", "ListLedger", {}, depth=1),
        Query("Ledger: of a session", "ListLedger", {"session": LONG_SESSION}),
    ]


def event_queries() -> list[Query]:
    histories: dict[str, dict[str, Any]] = {
        "52 events": {"page_size": 20},
        "50,000 events": {"session": LONG_SESSION},
    }
    pages = {"first": 0, "middle": 0.5, "last": 1}
    kinds = {"common": "model_replied", "rare": "batch_refused"}
    return [
        *(
            Query(f"{length}: {page} page", "ListEvents", fields, depth)
            for length, fields in histories.items()
            for page, depth in pages.items()
        ),
        *(
            Query(
                f"50,000 events: {share} kind",
                "ListEvents",
                {"session": LONG_SESSION, "kinds": [kind]},
            )
            for share, kind in kinds.items()
        ),
    ]


def queries() -> list[Query]:
    return session_queries() + report_queries() + event_queries()
