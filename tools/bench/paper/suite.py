"""The options of the suite, and its two experiments with plain numbers."""

import argparse
from collections.abc import Iterator
from functools import partial

from tools.bench.contest import Contest, Target, rivals
from tools.bench.engines import Graft
from tools.bench.native.program import Native
from tools.bench.paper import amplab, two_stages
from tools.bench.paper.data import rows_of, table_file

AVERAGE = """SELECT count(*), sum(mean), max(a * mean) FROM (
  SELECT a, avg(b) AS mean FROM pairs GROUP BY a) AS result"""


def triple(arguments: argparse.Namespace) -> Iterator[str]:
    rows = rows_of(arguments, "pairs")
    query = f"SELECT sum(x + x + x) FROM range({rows}) AS numbers(x)"
    tiers = {"auto": ("compiled", Target(mean=1 / 1.1)), "never": ("interpreted", None)}
    for tier, (case, target) in tiers.items():
        contest = Contest(arguments, f"x + x + x, {rows:,} rows", "by hand")
        for _ in range(arguments.rounds):
            with Graft(arguments) as graft, Native(arguments) as native:
                graft.run(f"SET graft.codegen={tier}")
                by_hand = partial(native.job, "triple_by_hand", rows)
                contest.race(case, partial(graft.run, query), by_hand)
        yield from contest.report(target)


def average(arguments: argparse.Namespace) -> Iterator[str]:
    pairs = table_file(arguments, "pairs")
    for rival in rivals(arguments):
        contest = Contest(arguments, f"Average by key, {rows_of(arguments, 'pairs'):,} pairs")
        for _ in range(arguments.rounds):
            with Graft(arguments) as graft, rival(arguments) as peer:
                contest.against(peer)
                for engine in (graft, peer):
                    engine.add_table("pairs", pairs, cached=True)
                contest.race("cached", partial(graft.run, AVERAGE), partial(peer.run, AVERAGE))
        yield from contest.report(Target(mean=4) if contest.rival in ("DuckDB", "Spark") else None)


PARTS = {"triple": triple, "average": average, "stages": two_stages.run, "amplab": amplab.run}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("paper, which also takes --storage")
    group.add_argument("--experiments", nargs="+", choices=PARTS, default=list(PARTS))
    group.add_argument("--fraction", type=float, default=1, help="of the full sizes")


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    for part in arguments.experiments:
        yield from PARTS[part](arguments)
