"""Compares Graft's rows with a peer's, in order."""

import re
from decimal import Decimal

from tools.bench.engines import Row, Rows

FRACTION = re.compile(r"-?\d+\.\d+")


def same_cell(ours: str | None, theirs: str | None) -> bool:
    """DuckDB divides and averages in doubles, where Spark rounds to a decimal's scale."""
    if ours == theirs:
        return True
    if ours is None or theirs is None or not FRACTION.fullmatch(ours):
        return False
    half_last_digit = Decimal("0.5").scaleb(-len(ours.partition(".")[2]))
    double_error = abs(Decimal(theirs)) * Decimal("1e-15")
    return abs(Decimal(ours) - Decimal(theirs)) <= half_last_digit + double_error


def same_row(ours: Row, theirs: Row) -> bool:
    return len(ours) == len(theirs) and all(map(same_cell, ours, theirs))


def difference(ours: Rows, theirs: Rows, peer: str = "DuckDB") -> str | None:
    if len(ours) != len(theirs):
        return f"{len(ours)} rows, but {peer} has {len(theirs)}"
    for number, (our_row, their_row) in enumerate(zip(ours, theirs, strict=True), start=1):
        if not same_row(our_row, their_row):
            return f"row {number} is {our_row}, but {peer} has {their_row}"
    return None
