"""Planning time. docs/benchmarks.md has the method."""

import argparse
from collections.abc import Iterator

from tools.bench.planning import explain, generated
from tools.bench.planning.shapes import MAIN, SHAPES

PARTS = ["tpch", "tpcds", "generated"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("planning, which also takes --scale, --queries and --storage")
    group.add_argument("--planned", nargs="+", choices=PARTS, default=PARTS)
    shapes = ["all", *(shape.name for shape in SHAPES)]
    group.add_argument(
        "--shapes", nargs="+", choices=shapes, default=MAIN, metavar="NAME", help=", ".join(shapes)
    )


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    for part in arguments.planned:
        if part == "generated":
            yield from generated.run(arguments)
        else:
            explain.run(part, arguments)
