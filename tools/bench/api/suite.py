"""The C++ API beside hand-written C++. The program next to this file does the timing."""

import argparse
import subprocess
from collections.abc import Iterator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--objects", type=int, default=100_000_000, help="rows for the api suite")


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    program = arguments.graft.with_name("graft-bench-api")
    command = [program, *map(str, (arguments.threads, arguments.rounds, arguments.objects))]
    if subprocess.run(command, check=False).returncode != 0:
        yield f"The {name} suite failed."
