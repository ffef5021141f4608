"""The figures of a benchmark, as Markdown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    met: bool = True

    def markdown(self) -> str:
        verdict = ("yes" if self.met else "**no**") if self.target else ""
        cells = [self.work, self.ours, self.baseline, self.ratio, self.target, verdict]
        return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Projection:
    """Rows that are computed from measurements. They have columns of their own, and no target."""

    columns: list[str]
    rows: list[list[str]]


# A heading and its rows.
Table = tuple[str, list[Row] | Projection]


def print_table(heading: str, rows: list[Row] | Projection) -> bool:
    """Returns whether every target is met."""
    if isinstance(rows, Projection):
        lines = [[heading, *rows.columns], ["---"] * (1 + len(rows.columns)), *rows.rows]
        print("", *(f"| {' | '.join(cells)} |" for cells in lines), sep="\n", flush=True)
        return True
    print(f"\n| {heading} | Steadyhand | Baseline | Ratio | Target | Met |")
    print("| --- " * 6 + "|")
    print("\n".join(row.markdown() for row in rows), flush=True)
    return all(row.met for row in rows)
