"""Compares the rows out of Graft's joins with DuckDB's. docs/statistics.md has the method."""

import argparse
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.bench.answers import difference
from tools.bench.engines import DuckDB, Graft
from tools.bench.plans import skewed
from tools.bench.plans.profiles import Join, Profile, duckdb_profile, graft_profile
from tools.bench.plans.shuffle import shuffled
from tools.bench.tpc.data import Suite

WORKLOADS = ["tpch", "tpcds", "skewed"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("plans, which also takes --scale and --queries")
    group.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    group.add_argument("--shuffles", type=int, default=3, help="of each query's FROM lists")
    group.add_argument(
        "--statistics",
        choices=["cached", "analyzed", "files"],
        default="cached",
        help="where Graft's come from: CACHE TABLE, ANALYZE TABLE, or the Parquet files alone",
    )


@dataclass
class Outcome:
    query: str
    graft: Profile
    duckdb: Profile
    shuffles: list[Profile]
    fault: str | None

    @property
    def ratio(self) -> float:
        return max(1, self.graft.rows) / max(1, self.duckdb.rows)

    @property
    def changes(self) -> int:
        """How many of the shuffles gave another plan, or other join rows."""
        written = (self.graft.shape, self.graft.rows)
        return sum((other.shape, other.rows) != written for other in self.shuffles)


def workload(name: str, arguments: argparse.Namespace) -> tuple[dict[str, Path], dict[str, str]]:
    if name == "skewed":
        return skewed.tables(arguments), skewed.queries()
    suite = Suite(name, arguments.cache)
    return suite.tables(arguments.scale), {
        f"{suite.title} Q{number}": text
        for number, text in suite.queries().items()
        if not arguments.queries or number in arguments.queries
    }


def measure(name: str, arguments: argparse.Namespace) -> Iterator[Outcome]:
    tables, queries = workload(name, arguments)
    with Graft(arguments) as graft, DuckDB(arguments) as duckdb:
        for table, path in tables.items():
            duckdb.add_table(table, path, cached=arguments.statistics != "files")
            graft.add_table(table, path, cached=arguments.statistics == "cached")
            if arguments.statistics == "analyzed":
                graft.run(f"ANALYZE TABLE {table} COMPUTE STATISTICS FOR ALL COLUMNS")
        for query, text in queries.items():
            texts = [shuffled(text, seed) for seed in range(arguments.shuffles)]
            yield Outcome(
                query,
                graft_profile(graft, text),
                duckdb_profile(duckdb, text),
                [graft_profile(graft, other) for other in texts],
                # The TPC suites check their own answers.
                difference(graft.run(text).rows, duckdb.run(text).rows)
                if name == "skewed"
                else None,
            )


def error_summary(joins: Iterable[Join]) -> str:
    errors = sorted(error for join in joins if (error := join.q_error))
    if not errors:
        return "none"
    median, high = statistics.median(errors), errors[len(errors) * 9 // 10]
    return f"median {median:.2f}, 90th percentile {high:.1f}, worst {errors[-1]:.0f}"


def print_summary(title: str, outcomes: list[Outcome]) -> None:
    joining = [outcome for outcome in outcomes if outcome.graft.joins or outcome.duckdb.joins]
    if not joining:
        return
    mean = statistics.geometric_mean(outcome.ratio for outcome in joining)
    worst = max(joining, key=lambda outcome: outcome.ratio)
    changed = [outcome.query for outcome in joining if outcome.changes]
    print(f"\n{title}, {len(joining)} queries with joins")
    print(f"  join rows, Graft / DuckDB: geomean {mean:.3f}, worst {worst.ratio:.2f}", end=" ")
    print(f"({worst.query}), {sum(outcome.ratio > 3 for outcome in joining)} over 3")
    print(f"  changed by a shuffle: {', '.join(changed) or 'none'}")
    for engine, profiles in {
        "Graft": [outcome.graft for outcome in joining],
        "DuckDB": [outcome.duckdb for outcome in joining],
    }.items():
        every = error_summary(join for profile in profiles for join in profile.joins)
        last = error_summary(join for profile in profiles for join in profile.joins[:1])
        print(f"  {engine:6} q-error of all joins: {every}; of each query's last: {last}")


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    tpc: list[Outcome] = []
    for title in arguments.workloads:
        print(f"\n{'rows out of joins':18}{'Graft':>12}{'DuckDB':>12}{'ratio':>8}  changed")
        outcomes = []
        for outcome in measure(title, arguments):
            outcomes.append(outcome)
            print(
                f"{outcome.query:18}{outcome.graft.rows:12}{outcome.duckdb.rows:12}"
                f"{outcome.ratio:8.2f}  {outcome.changes} of {arguments.shuffles}",
                flush=True,
            )
        print_summary(title, outcomes)
        yield from (f"{outcome.query}: {outcome.fault}" for outcome in outcomes if outcome.fault)
        tpc += outcomes if title != "skewed" else []
    if {"tpch", "tpcds"} <= set(arguments.workloads):
        print_summary("tpch and tpcds", tpc)
