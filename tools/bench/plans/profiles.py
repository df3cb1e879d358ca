"""Reads what each engine's EXPLAIN ANALYZE says of a query's joins."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tools.bench.engines import DuckDB, Graft

# Estimated rows, actual rows, own time; then the margin, the operator and its first argument.
GRAFT_LINE = re.compile(r" *(\d+|-) +(\d+|not run) +[\d.]+ ms  ([ :+-]*)(\w+) ?([\w.]*)")


@dataclass
class Join:
    estimate: float | None
    rows: int

    @property
    def q_error(self) -> float | None:
        """The factor by which the estimate is off, either way. Each counts as at least one row."""
        if self.estimate is None:
            return None
        ratio = max(1, self.estimate) / max(1, self.rows)
        return max(ratio, 1 / ratio)


@dataclass
class Profile:
    joins: list[Join]  # from the top down
    shape: list[tuple[int, str, str]]  # each operator's depth, kind, and join mode or table

    @property
    def rows(self) -> int:
        return sum(join.rows for join in self.joins)


def graft_profile(graft: Graft, query: str) -> Profile:
    profile = Profile([], [])
    above: list[int] = []  # the margins of the operators around this one
    for line in str(graft.run(f"EXPLAIN ANALYZE {query}").rows[0][0]).splitlines():
        if not (found := GRAFT_LINE.match(line)):
            continue
        estimate, rows, margin, kind, argument = found.groups()
        above = [outer for outer in above if outer < len(margin)]
        is_join = kind.endswith("JoinExec")
        if is_join and rows.isdigit():
            profile.joins.append(Join(float(estimate) if estimate.isdigit() else None, int(rows)))
        # Projections only put columns in the order that the query has written.
        if kind != "ProjectExec":
            named = is_join or kind == "ScanExec"
            profile.shape.append((len(above), kind, argument if named else ""))
            above.append(len(margin))
    return profile


def duckdb_joins(operators: list[dict[str, Any]]) -> Iterator[Join]:
    for operator in operators:
        kind = operator["type"]
        # A delimiter join only wraps the join that is listed below it.
        if kind == "CROSS_PRODUCT" or (kind.endswith("_JOIN") and "DELIM" not in kind):
            estimate = operator["extra_info"].get("Estimated Cardinality")
            yield Join(estimate and float(estimate), operator["intermediate_rows"])
        yield from duckdb_joins(operator.get("children", []))


def duckdb_profile(duckdb: DuckDB, query: str) -> Profile:
    text = duckdb.run(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}").rows[0][1]
    return Profile(list(duckdb_joins(json.loads(str(text))["operator"])), [])
