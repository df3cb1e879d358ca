"""Runs TPC queries on Graft and DuckDB in turn, checks that they agree, and prints the ratios."""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Iterator

from tools.bench.answers import difference
from tools.bench.engines import DuckDB, Engine, Graft, QueryError
from tools.bench.tpc.data import Suite
from tools.bench.tpc.dialect import for_duckdb
from tools.bench.tpc.ties import follows, tied_runs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("tpch and tpcds")
    group.add_argument("--scale", type=float, default=1)
    group.add_argument("--queries", type=int, nargs="+", help="by number; default: all")
    storages = ["cached", "parquet"]
    group.add_argument("--storage", nargs="+", choices=storages, default=storages)
    group.add_argument("--skip-tiers", action="store_true", help="check only graft.codegen=auto")


class Comparison:
    """Both engines on the same tables, stored in one way."""

    def __init__(self, arguments: argparse.Namespace, suite: Suite, storage: str) -> None:
        self.arguments = arguments
        self.suite = suite.name
        self.storage = storage
        self.title = f"{suite.title} SF{arguments.scale:g}, {storage}"
        self.tables = suite.tables(arguments.scale)
        texts = suite.queries()
        numbers = arguments.queries or texts
        self.queries = {number: texts[number] for number in numbers if number in texts}
        self.faults: set[str] = set()

    def start(self) -> tuple[Graft, DuckDB]:
        graft = Graft(self.arguments)
        duckdb = DuckDB(self.arguments)
        for engine in (graft, duckdb):
            for name, path in self.tables.items():
                engine.add_table(name, path, cached=self.storage == "cached")
        return graft, duckdb

    def race(self, graft: Engine, duckdb: Engine, number: int, tier: str) -> tuple[float, float]:
        text = for_duckdb(self.suite, number, self.queries[number])
        ours, theirs = graft.run(self.queries[number]), duckdb.run(text)
        fault = difference(ours.rows, theirs.rows)
        if fault and not (
            len(ours.rows) == len(theirs.rows)
            and follows(ours.rows, tied_runs(duckdb, text, len(theirs.rows[0])))
        ):
            self.faults.add(f"{self.title}, Q{number}, graft.codegen={tier}: {fault}")
        return ours.seconds, theirs.seconds

    def check_tiers(self) -> None:
        graft, duckdb = self.start()
        with graft, duckdb:
            for tier in ("never", "always"):
                graft.run(f"SET graft.codegen={tier}")
                for number in self.queries:
                    self.race(graft, duckdb, number, tier)
            for number, text in self.queries.items():
                if "interpreted" in str(graft.run(f"EXPLAIN {text}").rows):
                    self.faults.add(f"{self.title}, Q{number}: falls back to the interpreter")

    def measure(self) -> None:
        # Each round has new processes, so that a query's first run pays for all its compiling.
        runs: dict[tuple[int, str], list[tuple[float, float]]] = defaultdict(list)
        for _ in range(self.arguments.rounds):
            graft, duckdb = self.start()
            with graft, duckdb:
                version = duckdb.version()
                for number in self.queries:
                    for turn in ("first", "again"):
                        runs[number, turn].append(self.race(graft, duckdb, number, "auto"))
        print(
            f"\n{self.title}, {self.arguments.threads} threads,"
            f" DuckDB {version}: median ms of {self.arguments.rounds}, and DuckDB / Graft"
        )
        print_ratios(runs)


def print_ratios(runs: dict[tuple[int, str], list[tuple[float, float]]]) -> None:
    print(f"{'':7}{'first run':>27}{'run again':>27}")
    print(f"{'query':7}" + f"{'Graft':>11}{'DuckDB':>9}{'ratio':>7}" * 2)
    ratios: dict[str, list[float]] = defaultdict(list)
    lines: dict[int, str] = defaultdict(str)
    for (number, turn), pairs in runs.items():
        ours, theirs = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
        ratios[turn].append(theirs / ours)
        lines[number] += f"{ours:11.1f}{theirs:9.1f}{theirs / ours:7.2f}"
    for number, line in lines.items():
        print(f"Q{number:<6}{line}")
    means = "".join(f"{statistics.geometric_mean(values):27.2f}" for values in ratios.values())
    print(f"geomean{means}", flush=True)


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    suite = Suite(name, arguments.cache)
    for storage in arguments.storage:
        comparison = Comparison(arguments, suite, storage)
        if not comparison.queries:
            continue
        try:
            if not arguments.skip_tiers:
                comparison.check_tiers()
            comparison.measure()
        except QueryError as error:
            yield str(error)
        yield from sorted(comparison.faults)
