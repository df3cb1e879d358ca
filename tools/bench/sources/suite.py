"""The options of the suite, and its parts."""

import argparse
from collections.abc import Iterator

from tools.bench.sources import files, postgres
from tools.bench.sources.data import Size

FILE_PARTS = ["csv", "json", "parquet"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("sources")
    parts = [*FILE_PARTS, "postgres"]
    group.add_argument("--sources", nargs="+", choices=parts, default=parts)
    sizes = [Size.parse("1MB"), Size.parse("1GB")]
    group.add_argument(
        "--sizes", nargs="+", type=Size.parse, default=sizes, help="default: 1MB 1GB"
    )
    group.add_argument("--postgres-rows", type=int, default=3_000_000)


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    if any(part in arguments.sources for part in FILE_PARTS):
        yield from files.run(arguments)
    if "postgres" in arguments.sources:
        yield from postgres.run(arguments)
