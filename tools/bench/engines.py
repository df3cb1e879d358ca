"""The engines, each a process of its own that answers a statement with a line of JSON."""

import argparse
import ctypes
import json
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tools.bench.environments import environment

Row = list[str | None]
Rows = list[Row]

# A peer is timed inside its process, up to a table in memory. Graft is timed from outside, so it
# alone pays for the pipe and for printing its rows.
SERVE = """
clock = getattr(time, sys.argv[2])
for line in sys.stdin:
    text = json.loads(line)
    start = clock()
    try:
        table = run(text)
    except Exception as error:
        print(json.dumps({"error": str(error) or repr(error)}), flush=True)
        continue
    seconds = clock() - start
    rows = [[None if cell is None else str(cell) for cell in row] for row in rows_of(table)]
    print(json.dumps({"seconds": seconds, "rows": rows}), flush=True)
"""

START_DUCKDB = """
import duckdb, json, pyarrow, pyarrow.compute, sys, time
connection = duckdb.connect(config={"threads": sys.argv[1], "autoinstall_known_extensions": False})
connection.execute("SET enable_progress_bar = false")
connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")  # as in Spark
def run(text):
    if isinstance(text, dict):
        table = run(text["fetch"])
        return pyarrow.table({"rows": [len(table)], "sum": [pyarrow.compute.sum(table[0])]})
    if text.startswith("EXPLAIN "):  # a relation would add work of its own
        return pyarrow.table(list(zip(*connection.execute(text).fetchall())), ["key", "value"])
    relation = connection.sql(text)
    return pyarrow.table({}) if relation is None else relation.to_arrow_table()
def rows_of(table):
    return zip(*(column.to_pylist() for column in table.columns))
"""

START_POLARS = """
import json, os, sys, time
os.environ["POLARS_MAX_THREADS"] = sys.argv[1]
import polars as pl
tables = {}
run = eval
def rows_of(table):
    return [] if table is None else table.rows()
"""


class QueryError(Exception):
    pass


@dataclass
class Answer:
    rows: Rows
    seconds: float


def cpu_clock(pid: int) -> int:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return clock.value


class Engine(ABC):
    def __init__(self, command: Sequence[str | Path]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    @property
    def name(self) -> str:
        return type(self).__name__

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.communicate()

    def ask(self, request: str) -> bytes:
        assert self.process.stdin and self.process.stdout
        if self.process.poll() is None:
            self.process.stdin.write(f"{request}\n".encode())
            self.process.stdin.flush()
        line: bytes = self.process.stdout.readline()
        if not line:
            self.process.wait()
            raise QueryError(f"{self.name} stopped at: {request}")
        return line

    @abstractmethod
    def run(self, statement: str) -> Answer: ...

    @abstractmethod
    def add_table(self, name: str, path: Path, cached: bool) -> None: ...


class Graft(Engine):
    def __init__(self, arguments: argparse.Namespace) -> None:
        options = ["--format", "json", "--keep-going", "--threads", str(arguments.threads)]
        super().__init__([arguments.graft, "sql", *options])
        self.clock = cpu_clock(self.process.pid) if arguments.cpu_time else time.CLOCK_MONOTONIC

    @staticmethod
    def quoted(path: Path) -> str:
        return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"

    def run(self, statement: str) -> Answer:
        # The queries are DuckDB's, where double quotes mark a name.
        statement = statement.replace('"', "`")
        start = time.clock_gettime(self.clock)
        line = self.ask(f"{statement};")
        seconds = time.clock_gettime(self.clock) - start
        reply = json.loads(line)
        if "error" in reply:
            raise QueryError(f"Graft: {reply['error']['message']}\n{statement}")
        return Answer(reply["rows"], seconds)

    @classmethod
    def adding(cls, name: str, path: Path, cached: bool) -> list[str]:
        view = f"CREATE TEMPORARY VIEW {name} USING parquet OPTIONS (path {cls.quoted(path)})"
        return [view, f"CACHE TABLE {name}"] if cached else [view]

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        for statement in self.adding(name, path, cached):
            self.run(statement)


class Peer(Engine):
    """A Python program. `start` defines `run` and `rows_of`, and finds the threads in argv[1]."""

    def __init__(self, arguments: argparse.Namespace, start: str, *python: str | Path) -> None:
        clock = "process_time" if arguments.cpu_time else "perf_counter"
        super().__init__([*python, "-c", start + SERVE, str(arguments.threads), clock])

    @staticmethod
    def quoted(path: Path) -> str:
        return "'" + str(path).replace("'", "''") + "'"

    def version(self) -> str:
        return str(self.run("SELECT version()").rows[0][0])

    def run(self, statement: str) -> Answer:
        return self.answer(statement)

    def run_python(self, program: str) -> Answer:
        """For what a peer's SQL cannot say, where its `start` provides for that."""
        return self.answer({"python": program})

    def answer(self, request: object) -> Answer:
        reply = json.loads(self.ask(json.dumps(request)))
        if "error" in reply:
            raise QueryError(f"{self.name}: {reply['error']}\n{request}")
        return Answer(**reply)


def python_with(arguments: argparse.Namespace, *packages: str) -> Path:
    return environment(arguments.cache / packages[0], *packages) / "python"


class DuckDB(Peer):
    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments, START_DUCKDB, python_with(arguments, "duckdb", "pyarrow"))

    def fetch(self, query: str) -> Answer:
        """Of a large Arrow table, the number of rows and the sum of the first column."""
        return self.answer({"fetch": query})

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        kind = "TABLE" if cached else "VIEW"
        self.run(f"CREATE {kind} {name} AS FROM read_parquet({self.quoted(path)})")


class Polars(Peer):
    """A statement is a Python expression, over `pl` and the frames in `tables`."""

    VERSION = "pl.select(pl.lit(pl.__version__))"

    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments, START_POLARS, python_with(arguments, "polars"))

    @staticmethod
    def quoted(path: Path) -> str:
        return repr(str(path))

    def version(self) -> str:
        return str(self.run(self.VERSION).rows[0][0])

    @classmethod
    def adding(cls, name: str, path: Path, cached: bool) -> str:
        read = "read" if cached else "scan"
        return f"tables.update({name}=pl.{read}_parquet({cls.quoted(path)}))"

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        self.run(self.adding(name, path, cached))
