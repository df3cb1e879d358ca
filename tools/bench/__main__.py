"""Runs Graft and its peers in turn, checks that they agree, and prints the ratios."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from tools.bench import cache, peers, process
from tools.bench.api import suite as api
from tools.bench.engines import QueryError
from tools.bench.operators import suite as operators
from tools.bench.paper import suite as paper
from tools.bench.planning import suite as planning
from tools.bench.plans import suite as plans
from tools.bench.sources import suite as sources
from tools.bench.tpc import suite as tpc


class SuiteModule(Protocol):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, name: str, arguments: argparse.Namespace) -> Iterator[str]:
        """Prints its figures, and yields a line for each wrong answer."""


SUITES: dict[str, SuiteModule] = {
    "tpch": tpc,
    "tpcds": tpc,
    "planning": planning,
    "plans": plans,
    "operators": operators,
    "paper": paper,
    "process": process,
    "sources": sources,
    "api": api,
    "cache": cache,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where data and tools are kept")
    parser.add_argument("--graft", type=Path, default=Path("build/bin/graft"))
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="fresh processes for each engine")
    parser.add_argument(
        "--peers", nargs="+", choices=peers.PEERS, default=[], help="to run beside DuckDB"
    )
    parser.add_argument(
        "--cpu-time", action="store_true", help="in place of elapsed time, for a busy machine"
    )
    for module in dict.fromkeys(SUITES.values()):
        module.add_arguments(parser)
    arguments = parser.parse_args()
    if arguments.cpu_time and {"spark", "hyper"} & set(arguments.peers):
        parser.error("--cpu-time would miss the servers of spark and hyper")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    faults: list[str] = []
    for name in arguments.suite:
        try:
            faults.extend(SUITES[name].run(name, arguments))
        except QueryError as error:
            faults.append(str(error))
    print("\n" + ("\n".join(faults) or "All answers agree."))
    return 1 if faults else 0


sys.exit(main())
