"""Runs TPC queries on Graft and DuckDB in turn, checks that they agree, and prints the ratios."""

import argparse
import itertools
import os
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from tools.bench.answers import difference
from tools.bench.dialect import for_duckdb
from tools.bench.engines import DuckDB, Engine, Graft, QueryError
from tools.bench.suites import Suite, environment
from tools.bench.ties import follows, tied_runs


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where data and tools are kept")
    parser.add_argument("--graft", type=Path, default=Path("build/bin/graft"))
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="fresh processes for each engine")
    parser.add_argument("--queries", type=int, nargs="+", help="by number; default: all")
    suites = ["tpch", "tpcds"]
    parser.add_argument("--suite", nargs="+", choices=suites, default=suites)
    storages = ["cached", "parquet"]
    parser.add_argument("--storage", nargs="+", choices=storages, default=storages)
    parser.add_argument("--skip-tiers", action="store_true", help="check only graft.codegen=auto")
    return parser.parse_args()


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

    def start(self, python: Path) -> tuple[Graft, DuckDB]:
        graft = Graft(self.arguments.graft, self.arguments.threads)
        duckdb = DuckDB(python, self.arguments.threads)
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

    def check_tiers(self, python: Path) -> None:
        graft, duckdb = self.start(python)
        with graft, duckdb:
            for tier in ("never", "always"):
                graft.run(f"SET graft.codegen={tier}")
                for number in self.queries:
                    self.race(graft, duckdb, number, tier)
            for number, text in self.queries.items():
                if "interpreted" in str(graft.run(f"EXPLAIN {text}").rows):
                    self.faults.add(f"{self.title}, Q{number}: falls back to the interpreter")

    def measure(self, python: Path) -> None:
        # Each round has new processes, so that a query's first run pays for all its compiling.
        runs: dict[tuple[int, str], list[tuple[float, float]]] = defaultdict(list)
        for _ in range(self.arguments.rounds):
            graft, duckdb = self.start(python)
            with graft, duckdb:
                version = duckdb.run("SELECT version()").rows[0][0]
                for number in self.queries:
                    for run in ("first", "again"):
                        runs[number, run].append(self.race(graft, duckdb, number, "auto"))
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
    for (number, run), pairs in runs.items():
        ours, theirs = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
        ratios[run].append(theirs / ours)
        lines[number] += f"{ours:11.1f}{theirs:9.1f}{theirs / ours:7.2f}"
    for number, line in lines.items():
        print(f"Q{number:<6}{line}")
    means = "".join(f"{statistics.geometric_mean(values):27.2f}" for values in ratios.values())
    print(f"geomean{means}", flush=True)


def main() -> int:
    arguments = parse_arguments()
    python = environment(arguments.cache / "duckdb", ["duckdb", "pyarrow"]) / "python"
    faults: list[str] = []
    suites = [Suite(name, arguments.cache) for name in arguments.suite]
    for suite, storage in itertools.product(suites, arguments.storage):
        comparison = Comparison(arguments, suite, storage)
        if not comparison.queries:
            continue
        try:
            if not arguments.skip_tiers:
                comparison.check_tiers(python)
            comparison.measure(python)
        except QueryError as error:
            faults.append(str(error))
        faults += sorted(comparison.faults)
    tiers = "auto" if arguments.skip_tiers else "auto, never and always (with no fallback)"
    print("\n" + ("\n".join(faults) or f"All answers agree, with graft.codegen at {tiers}."))
    return 1 if faults else 0


sys.exit(main())
