"""Runs TPC queries on Graft and a peer in turn, checks that they agree, and prints the ratios."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial

from tools.bench.answers import difference, same_cell, similar_cell
from tools.bench.contest import Contest, Target, rivals
from tools.bench.engines import DuckDB, Graft, Peer, QueryError, Rows
from tools.bench.tpc.data import Suite
from tools.bench.tpc.dialect import for_duckdb
from tools.bench.tpc.ties import follows, tied_runs

TARGETS = {
    ("TPC-H SF1, cached", "DuckDB"): Target(mean=2, least=0.7),
    ("TPC-DS SF1, cached", "DuckDB"): Target(mean=2, least=0.7),
    ("TPC-H SF10, cached", "DuckDB"): Target(mean=3, least=1),
    ("TPC-H SF10, parquet", "DuckDB"): Target(mean=1.5),
    ("TPC-H SF10, parquet", "Spark"): Target(mean=10),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("tpch and tpcds")
    group.add_argument("--scale", type=float, default=1)
    group.add_argument("--queries", type=int, nargs="+", help="by number; default: all")
    storages = ["cached", "parquet"]
    group.add_argument("--storage", nargs="+", choices=storages, default=storages)
    group.add_argument("--skip-tiers", action="store_true", help="check only graft.codegen=auto")


class Comparison:
    """The engines on the same tables, stored in one way."""

    def __init__(self, arguments: argparse.Namespace, suite: Suite, storage: str) -> None:
        self.arguments = arguments
        self.suite = suite.name
        self.storage = storage
        self.title = f"{suite.title} SF{arguments.scale:g}, {storage}"
        self.tables = suite.tables(arguments.scale)
        texts = suite.queries()
        numbers = arguments.queries or texts
        self.queries = {number: texts[number] for number in numbers if number in texts}

    def load(self, graft: Graft, peer: Peer) -> None:
        for engine in (graft, peer):
            for name, path in self.tables.items():
                engine.add_table(name, path, cached=self.storage == "cached")

    def text_for(self, peer: Peer, number: int) -> str:
        text = self.queries[number]
        return text if peer.name == "Spark" else for_duckdb(self.suite, number, text)

    def judge(self, peer: Peer, number: int, ours: Rows, theirs: Rows) -> str | None:
        same = same_cell if isinstance(peer, DuckDB) else similar_cell
        fault = difference(ours, theirs, peer.name, same)
        if fault and len(ours) == len(theirs):
            runs = tied_runs(peer, self.text_for(peer, number), len(theirs[0]))
            return None if follows(ours, runs, same) else fault
        return fault

    def check_tiers(self) -> Iterator[str]:
        with Graft(self.arguments) as graft, DuckDB(self.arguments) as duckdb:
            self.load(graft, duckdb)
            for number, text in self.queries.items():
                theirs = duckdb.run(self.text_for(duckdb, number)).rows
                for tier in ("never", "always"):
                    graft.run(f"SET graft.codegen={tier}")
                    if fault := self.judge(duckdb, number, graft.run(text).rows, theirs):
                        yield f"{self.title}, Q{number}, graft.codegen={tier}: {fault}"
                if "interpreted" in str(graft.run(f"EXPLAIN {text}").rows):
                    yield f"{self.title}, Q{number}: falls back to the interpreter"

    def measure(self, rival: Callable[[argparse.Namespace], Peer]) -> Iterator[str]:
        contest = Contest(self.arguments, self.title)
        # Each round has new processes, so that a query's first run pays for all its compiling.
        for _ in range(self.arguments.rounds):
            with Graft(self.arguments) as graft, rival(self.arguments) as peer:
                contest.against(peer)
                self.load(graft, peer)
                for number, text in self.queries.items():
                    ours = partial(graft.run, text)
                    theirs = partial(peer.run, self.text_for(peer, number))
                    contest.race(f"Q{number}", ours, theirs, partial(self.judge, peer, number))
        yield from contest.report(TARGETS.get((self.title, contest.rival)))


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    suite = Suite(name, arguments.cache)
    for storage in arguments.storage:
        comparison = Comparison(arguments, suite, storage)
        if not comparison.queries:
            continue
        try:
            if not arguments.skip_tiers:
                yield from comparison.check_tiers()
            for rival in rivals(arguments):
                yield from comparison.measure(rival)
        except QueryError as error:
            yield str(error)
