"""Runs Graft and its peers in turn, checks that they agree, and prints the ratios."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from tools.bench import cache
from tools.bench.api import suite as api
from tools.bench.engines import QueryError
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
    "plans": plans,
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
    for module in dict.fromkeys(SUITES.values()):
        module.add_arguments(parser)
    return parser.parse_args()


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
