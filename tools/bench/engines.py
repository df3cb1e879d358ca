"""The engines, each a process of its own that answers a statement with a line of JSON."""

import argparse
import json
import subprocess
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tools.bench.environments import environment

Row = list[str | None]
Rows = list[Row]

# A peer is timed inside its process, up to a table in memory. Graft is timed from outside, so it
# alone pays for the pipe and for printing its rows.
SERVE = """
for line in sys.stdin:
    text = json.loads(line)
    start = time.perf_counter()
    table = run(text)
    seconds = time.perf_counter() - start
    rows = [[None if cell is None else str(cell) for cell in row] for row in rows_of(table)]
    print(json.dumps({"seconds": seconds, "rows": rows}), flush=True)
"""

START_DUCKDB = """
import duckdb, json, pyarrow, sys, time
connection = duckdb.connect(config={"threads": sys.argv[1], "autoinstall_known_extensions": False})
connection.execute("SET enable_progress_bar = false")
connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")  # as in Spark
def run(text):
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


class Engine(ABC):
    def __init__(self, command: list[str | Path]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.communicate()

    def ask(self, request: str) -> bytes:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{request}\n".encode())
        self.process.stdin.flush()
        line: bytes = self.process.stdout.readline()
        if not line:
            raise QueryError(f"{type(self).__name__} stopped at: {request}")
        return line

    @abstractmethod
    def run(self, statement: str) -> Answer: ...

    @abstractmethod
    def add_table(self, name: str, path: Path, cached: bool) -> None: ...


class Graft(Engine):
    def __init__(self, arguments: argparse.Namespace) -> None:
        options = ["--format", "json", "--threads", str(arguments.threads)]
        super().__init__([arguments.graft, "sql", *options])

    @staticmethod
    def quoted(path: Path) -> str:
        return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"

    def run(self, statement: str) -> Answer:
        # The queries are DuckDB's, where double quotes mark a name.
        statement = statement.replace('"', "`")
        start = time.perf_counter()
        line = self.ask(f"{statement};")
        seconds = time.perf_counter() - start
        reply = json.loads(line)
        if "error" in reply:
            raise QueryError(f"Graft: {reply['error']['message']}\n{statement}")
        return Answer(reply["rows"], seconds)

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        self.run(f"CREATE TEMPORARY VIEW {name} USING parquet OPTIONS (path {self.quoted(path)})")
        if cached:
            self.run(f"CACHE TABLE {name}")


class Peer(Engine):
    def __init__(self, arguments: argparse.Namespace, start: str, *packages: str) -> None:
        python = environment(arguments.cache / packages[0], *packages) / "python"
        super().__init__([python, "-c", start + SERVE, str(arguments.threads)])

    def run(self, statement: str) -> Answer:
        return Answer(**json.loads(self.ask(json.dumps(statement))))


class DuckDB(Peer):
    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments, START_DUCKDB, "duckdb", "pyarrow")

    @staticmethod
    def quoted(path: Path) -> str:
        return "'" + str(path).replace("'", "''") + "'"

    def version(self) -> str:
        return str(self.run("SELECT version()").rows[0][0])

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        kind = "TABLE" if cached else "VIEW"
        self.run(f"CREATE {kind} {name} AS FROM read_parquet({self.quoted(path)})")


class Polars(Peer):
    """A statement is a Python expression, over `pl` and the frames in `tables`."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments, START_POLARS, "polars")

    @staticmethod
    def quoted(path: Path) -> str:
        return repr(str(path))

    def version(self) -> str:
        return str(self.run("pl.select(pl.lit(pl.__version__))").rows[0][0])

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        read = "read" if cached else "scan"
        self.run(f"tables.update({name}=pl.{read}_parquet({self.quoted(path)}))")
