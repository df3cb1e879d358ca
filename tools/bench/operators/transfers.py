"""A whole table in and out: into the cache, to a C++ program, and to standard output."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.bench.commands import duckdb_command, graft_command, timed
from tools.bench.contest import Contest
from tools.bench.engines import Answer, DuckDB, Engine, Graft
from tools.bench.native.program import Native
from tools.bench.operators.data import SALES_SUMMARY

SALES_TYPES = """{id: 'BIGINT', sold: 'DATE', quantity: 'INT', price: 'DECIMAL(12,2)',
    weight: 'DOUBLE', city: 'TEXT', code: 'TEXT'}"""


def load_cache(contest: Contest, case: str, sales: Path) -> None:
    def load(engine: Engine, statement: str, undo: str) -> Answer:
        seconds = engine.run(statement).seconds
        rows = engine.run(SALES_SUMMARY.format("loaded")).rows
        engine.run(undo)
        return Answer(rows, seconds)

    with Graft(contest.arguments) as graft, DuckDB(contest.arguments) as duckdb:
        for engine in (graft, duckdb):
            engine.add_table("sales", sales, cached=False)
        contest.race(
            case,
            partial(load, graft, "CACHE TABLE loaded AS SELECT * FROM sales", "DROP VIEW loaded"),
            partial(load, duckdb, "CREATE TABLE loaded AS FROM sales", "DROP TABLE loaded"),
        )


def fetch_arrow(contest: Contest, case: str, sales: Path) -> None:
    """The answer is the number of rows, and the sum of the first column."""
    query = "SELECT * FROM sales WHERE quantity > 0"
    with Native(contest.arguments) as graft, DuckDB(contest.arguments) as duckdb:
        for engine in (graft, duckdb):
            engine.add_table("sales", sales, cached=True)
        contest.race(case, partial(graft.job, "arrow", query), partial(duckdb.fetch, query))


def print_rows(ours: str, theirs: str, contest: Contest, case: str, sales: Path) -> None:
    """Whole commands, from Parquet. COPY is DuckDB's fastest way to print."""
    arguments = contest.arguments
    options = ["--format", ours, "--table", f"sales={sales}", "--threads", str(arguments.threads)]
    copy = f"COPY (FROM {DuckDB.quoted(sales)}) TO '/dev/stdout' (FORMAT {theirs})"
    with tempfile.NamedTemporaryFile(dir=sales.parent) as file, DuckDB(arguments) as reader:
        printed = f"read_{theirs}({DuckDB.quoted(Path(file.name))}, columns = {SALES_TYPES})"

        def run(command: list[str | Path]) -> Answer:
            with open(file.name, "wb") as output:
                seconds = timed(arguments, command, output).seconds
            return Answer(reader.run(SALES_SUMMARY.format(printed)).rows, seconds)

        contest.race(
            case,
            partial(run, graft_command(arguments, "SELECT * FROM sales", *options)),
            partial(run, duckdb_command(arguments, f"SET threads = {arguments.threads}; {copy}")),
        )


TRANSFERS: dict[str, Callable[[Contest, str, Path], None]] = {
    "transfers.load_cache": load_cache,
    "transfers.fetch_arrow": fetch_arrow,
    "transfers.print_csv": partial(print_rows, "csv", "csv"),
    "transfers.print_json": partial(print_rows, "jsonl", "json"),
}
