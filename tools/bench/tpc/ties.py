"""Rows that tie under ORDER BY may come in any order, and a LIMIT may keep any of them."""

import re
from collections import Counter

from tools.bench.answers import SameCell, same_row
from tools.bench.engines import Engine, Rows

ORDERED = re.compile(r"(?is)(.*\bORDER\s+BY\b)(.*?)(?:\bLIMIT\s+\d+)?\s*")


def tied_runs(engine: Engine, query: str, width: int) -> list[Rows]:
    """The rows without the LIMIT, cut into the runs that tie. No runs if there is no ORDER BY.

    The keys need not be among the columns. So the ties are broken by all the columns, once upwards
    and once downwards: a run ends where both orders have given the same rows so far.
    """
    parts = ORDERED.fullmatch(query)
    if not parts or parts[2].count("(") != parts[2].count(")"):
        return []
    upwards, downwards = (
        engine.run(parts[1] + parts[2] + "".join(f"\n, {i + 1} {way}" for i in range(width))).rows
        for way in ("ASC", "DESC")
    )
    runs: list[Rows] = []
    run: Rows = []
    balance: Counter[tuple[str | None, ...]] = Counter()
    for up, down in zip(upwards, downwards, strict=True):
        run.append(up)
        for row, change in ((tuple(up), 1), (tuple(down), -1)):
            balance[row] += change
            if balance[row] == 0:
                del balance[row]
        if not balance:
            runs.append(run)
            run = []
    return runs


def follows(rows: Rows, runs: list[Rows], same: SameCell) -> bool:
    """Whether the rows are a start of the runs, each in some order."""
    remaining = iter(runs)
    unused: Rows = []
    for row in rows:
        unused = unused or list(next(remaining, []))
        match = next((other for other in unused if same_row(row, other, same)), None)
        if match is None:
            return False
        unused.remove(match)
    return True
