"""The two engines, each a process of its own that answers a statement with a line of JSON."""

import json
import subprocess
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

Row = list[str | None]
Rows = list[Row]

# DuckDB is timed inside its process, up to an Arrow table. Graft is timed from outside, so it alone
# pays for the pipe and for printing its rows.
SERVE_DUCKDB = """
import duckdb, json, pyarrow, sys, time
connection = duckdb.connect(config={"threads": sys.argv[1], "autoinstall_known_extensions": False})
connection.execute("SET enable_progress_bar = false")
connection.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")  # as in Spark
for line in sys.stdin:
    text = json.loads(line)
    start = time.perf_counter()
    relation = connection.sql(text)
    table = pyarrow.table({}) if relation is None else relation.to_arrow_table()
    seconds = time.perf_counter() - start
    rows = zip(*(column.to_pylist() for column in table.columns))
    rows = [[None if cell is None else str(cell) for cell in row] for row in rows]
    print(json.dumps({"seconds": seconds, "rows": rows}), flush=True)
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
    def __init__(self, program: Path, threads: int) -> None:
        super().__init__([program, "sql", "--format", "json", "--threads", str(threads)])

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
        escaped = str(path).replace("\\", "\\\\").replace("'", "\\'")
        self.run(f"CREATE TEMPORARY VIEW {name} USING parquet OPTIONS (path '{escaped}')")
        if cached:
            self.run(f"CACHE TABLE {name}")


class DuckDB(Engine):
    def __init__(self, python: Path, threads: int) -> None:
        super().__init__([python, "-c", SERVE_DUCKDB, str(threads)])

    def run(self, statement: str) -> Answer:
        return Answer(**json.loads(self.ask(json.dumps(statement))))

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        escaped = str(path).replace("'", "''")
        kind = "TABLE" if cached else "VIEW"
        self.run(f"CREATE {kind} {name} AS FROM read_parquet('{escaped}')")
