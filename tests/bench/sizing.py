"""Projects the measured costs of a step onto pools of desktops that are all busy."""

from dataclasses import dataclass

from lone_session import LongSession
from many_sessions import STEP_SECONDS, Crowd
from table import Projection

POOL_SIZES = (10, 1000)
GIB = 1 << 30
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Need:
    resource: str
    unit: str
    of_a_desktop: float
    # What is assumed to be at hand, where adding replicas gives no more.
    capacity: float = 0

    def amount(self, value: float) -> str:
        return f"{value:,.0f} {self.unit}" if value >= 10 else f"{value:.2g} {self.unit}"

    def most_desktops(self) -> float:
        return self.capacity / self.of_a_desktop


def needs_of(session: LongSession, crowd: Crowd) -> list[Need]:
    rate = 1 / STEP_SECONDS
    # Conversations grow and are compacted, so the planner's costs are those of the long session.
    held = session.images * session.screenshot_bytes * crowd.peak_bytes / crowd.image_bytes
    stored = session.stored_bytes * rate
    return [
        Need("Upload to the model", "Mbit/s", session.upload_bytes * rate * 8 / 1e6, 10_000),
        # Once to the log, and once to the table.
        Need("PostgreSQL's writes", "MB/s", 2 * stored / 1e6, 500),
        Need("PostgreSQL's CPU", "cores", crowd.cpu_seconds["PostgreSQL"] * rate, 8),
        Need("The history's growth", "GB a day", stored * SECONDS_A_DAY / 1e9),
        Need("Planners' CPU", "cores", session.cpu_seconds["planner"] * rate),
        Need("Planners' memory", "GiB", held / GIB),
        Need("Recorders' CPU", "cores", crowd.cpu_seconds["recorder"] * rate),
        Need(
            "Executors' CPU, without X and applications",
            "cores",
            session.cpu_seconds["executor"] * rate,
        ),
    ]


def sizing(session: LongSession, crowd: Crowd) -> Projection:
    needs = needs_of(session, crowd)
    first = min((need for need in needs if need.capacity), key=Need.most_desktops)
    rows = []
    for need in needs:
        limit = ["", ""]
        if need.capacity:
            full = f"{round(need.most_desktops(), -1):,.0f} desktops"
            limit = [need.amount(need.capacity), f"**{full}: first**" if need is first else full]
        amounts = [need.amount(need.of_a_desktop * size) for size in POOL_SIZES]
        rows.append([need.resource, *amounts, *limit])
    sizes = [f"{size:,} desktops" for size in POOL_SIZES]
    return Projection([*sizes, "Assumed capacity", "Saturated by"], rows)
