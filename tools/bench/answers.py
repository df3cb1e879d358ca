"""Compares Graft's rows with a peer's, in order."""

import re
from collections.abc import Callable
from decimal import Decimal

from tools.bench.engines import Row, Rows

FRACTION = re.compile(r"-?\d+\.\d+")
NUMBER = re.compile(r"-?\d+(\.\d+)?([Ee][-+]?\d+)?")

SameCell = Callable[[str | None, str | None], bool]


def same_cell(ours: str | None, theirs: str | None) -> bool:
    """DuckDB divides and averages in doubles, where Spark rounds to a decimal's scale."""
    if ours == theirs:
        return True
    if ours is None or theirs is None or not FRACTION.fullmatch(ours):
        return False
    half_last_digit = Decimal("0.5").scaleb(-len(ours.partition(".")[2]))
    double_error = abs(Decimal(theirs)) * Decimal("1e-15")
    return abs(Decimal(ours) - Decimal(theirs)) <= half_last_digit + double_error


def similar_cell(ours: str | None, theirs: str | None) -> bool:
    """Sums of doubles depend on the order of the rows, and each peer cuts quotients in its way."""
    if ours is None or theirs is None or not all(map(NUMBER.fullmatch, (ours, theirs))):
        return ours == theirs
    places = [len(text.partition(".")[2]) for text in (ours, theirs) if "." in text]
    if not places:
        return Decimal(ours) == Decimal(theirs)
    last_digit = Decimal(1).scaleb(-max(min(places), 2))
    return abs(Decimal(ours) - Decimal(theirs)) <= last_digit + abs(Decimal(ours)).scaleb(-10)


def same_row(ours: Row, theirs: Row, same: SameCell = same_cell) -> bool:
    return len(ours) == len(theirs) and all(map(same, ours, theirs))


def difference(
    ours: Rows, theirs: Rows, peer: str = "DuckDB", same: SameCell = same_cell
) -> str | None:
    if len(ours) != len(theirs):
        return f"{len(ours)} rows, but {peer} has {len(theirs)}"
    for number, (our_row, their_row) in enumerate(zip(ours, theirs, strict=True), start=1):
        if not same_row(our_row, their_row, same):
            return f"row {number} is {our_row}, but {peer} has {their_row}"
    return None
