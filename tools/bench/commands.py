"""The `graft` and `duckdb` commands, timed as whole processes."""

import argparse
import resource
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from tools.bench.engines import Answer, QueryError, Rows
from tools.bench.environments import environment


def graft_command(arguments: argparse.Namespace, sql: str, *options: str) -> list[str | Path]:
    return [arguments.graft, "sql", *options, "-e", sql]


def duckdb_program(arguments: argparse.Namespace) -> Path:
    """The program itself: the package's `bin/duckdb` would start Python first."""
    root = environment(arguments.cache / "duckdb-cli", "duckdb-cli").parent
    return next(root.glob("lib/python*/site-packages/duckdb_cli/duckdb"))


def duckdb_command(arguments: argparse.Namespace, sql: str) -> list[str | Path]:
    offline = "SET autoinstall_known_extensions = false"
    return [duckdb_program(arguments), "-no-init", "-csv", "-c", f"{offline}; {sql}"]


def children_cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(
    arguments: argparse.Namespace,
    command: Sequence[str | Path],
    output: IO[bytes] | int = subprocess.PIPE,
) -> Answer:
    """Unless it is sent elsewhere, each line of the output is a row."""
    clock = children_cpu_time if arguments.cpu_time else time.perf_counter
    start = clock()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, text=True)
    seconds = clock() - start
    if done.returncode != 0:
        raise QueryError(f"{Path(command[0]).name}: exit status {done.returncode}")
    rows: Rows = [[line] for line in (done.stdout or "").splitlines()]
    return Answer(rows, seconds)
