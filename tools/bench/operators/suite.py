"""Runs the cases of `cases/`, and those that load and fetch a table."""

import argparse
import fnmatch
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tools.bench.contest import Contest, Target, rivals
from tools.bench.engines import DuckDB, Graft
from tools.bench.operators.data import COLUMNS, table_file
from tools.bench.operators.transfers import TRANSFERS

TARGET = Target(mean=1.5, least=0.8)


@dataclass
class Case:
    name: str  # its file's, a dot, and its own
    sql: str  # Spark's
    duckdb: str | None = None  # also given to Polars, DataFusion and Hyper

    def text(self, engine: str, rows: int) -> str:
        text = self.sql if engine in ("Graft", "Spark") else self.duckdb or self.sql
        return text.replace("$rows", str(rows))


def all_cases() -> Iterator[Case]:
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml")):
        for name, texts in tomllib.loads(path.read_text()).items():
            yield Case(f"{path.stem}.{name}", **texts)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("operators")
    sizes = [1000, 10_000_000]
    group.add_argument("--rows", nargs="+", type=int, default=sizes, help="default: 1000 10000000")
    group.add_argument("--cases", nargs="+", default=["*"], help="such as sorts or joins.anti")


def is_chosen(name: str, arguments: argparse.Namespace) -> bool:
    return any(fnmatch.fnmatch(name, f"{start}*") for start in arguments.cases)


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    cases = [case for case in all_cases() if is_chosen(case.name, arguments)]
    transfers = {name: race for name, race in TRANSFERS.items() if is_chosen(name, arguments)}
    if not cases and not transfers:
        yield f"No case is named {' or '.join(arguments.cases)}."
        return
    mentioned = {word for case in cases for word in re.findall(r"\w+", case.sql)}
    for rows in arguments.rows:
        tables = {name: table_file(arguments, name, rows) for name in COLUMNS if name in mentioned}
        for rival in rivals(arguments):
            contest = Contest(arguments, f"Operators, {rows:,} rows")
            for _ in range(arguments.rounds):
                with Graft(arguments) as graft, rival(arguments) as peer:
                    contest.against(peer)
                    for table, path in tables.items():
                        graft.add_table(table, path, cached=True)
                        peer.add_table(table, path, cached=True)
                    for case in cases:
                        ours = partial(graft.run, case.text(graft.name, rows))
                        contest.race(case.name, ours, partial(peer.run, case.text(peer.name, rows)))
                for case_name, race in transfers.items() if rival is DuckDB else ():
                    race(contest, case_name, table_file(arguments, "sales", rows))
            yield from contest.report(TARGET if rival is DuckDB else None)
