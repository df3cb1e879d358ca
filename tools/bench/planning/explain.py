"""Times EXPLAIN of the TPC queries on Graft and its peers in turn."""

import argparse
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from statistics import geometric_mean, median

from tools.bench.engines import DuckDB, Engine, Graft
from tools.bench.peers import Spark
from tools.bench.tpc.data import Suite

# The seconds of each pass over the queries, by engine and query.
Times = dict[str, dict[int, list[float]]]


def measure(suite: Suite, storage: str, arguments: argparse.Namespace) -> Times:
    """No engine keeps plans, and no query runs twice in a row."""
    queries = suite.queries()
    numbers = [number for number in arguments.queries or queries if number in queries]
    kinds: list[Callable[[argparse.Namespace], Engine]] = [Graft, DuckDB]
    if "spark" in arguments.peers:
        kinds.append(Spark)
    times: Times = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        engines = [stack.enter_context(kind(arguments)) for kind in kinds]
        for engine in engines:
            for name, path in suite.tables(arguments.scale).items():
                engine.add_table(name, path, cached=storage == "cached")
        for _ in range(1 + arguments.rounds):
            for engine in engines:
                for number in numbers:
                    answer = engine.run(f"EXPLAIN {queries[number]}")
                    times[engine.name][number].append(answer.seconds)
    return times


def print_means(times: Times) -> None:
    first = {name: [runs[0] for runs in one.values()] for name, one in times.items()}
    later = {name: [median(runs[1:]) for runs in one.values()] for name, one in times.items()}
    print(f"{'':8}{'first pass':>18}{'later passes':>18}{'worst query':>18}")
    for name, queries in times.items():
        line = f"{name:8}"
        for seconds in (first, later):
            mean = geometric_mean(seconds[name])
            line += f"{1000 * mean:11.2f}{mean / geometric_mean(seconds['Graft']):7.2f}"
        ratios = (theirs / ours for theirs, ours in zip(later[name], later["Graft"], strict=True))
        ratio, number = min(zip(ratios, queries, strict=True))
        print(line if name == "Graft" else f"{line}{f'Q{number}':>11}{ratio:7.2f}", flush=True)


def run(name: str, arguments: argparse.Namespace) -> None:
    suite = Suite(name, arguments.cache)
    for storage in arguments.storage:
        if times := measure(suite, storage, arguments):
            print(
                f"\nEXPLAIN over {suite.title} SF{arguments.scale:g}, {storage}:"
                " geometric mean in ms, and its ratio to Graft's"
            )
            print_means(times)
