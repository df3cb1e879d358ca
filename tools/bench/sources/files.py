"""CSV and JSON scans with inference, and Parquet writing."""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from tools.bench.engines import Answer, DuckDB, Graft, Polars
from tools.bench.sources.aggregates import FLAT, NESTED, TWO, Aggregates, in_polars, in_sql
from tools.bench.sources.data import Size, orders_file
from tools.bench.sources.race import in_turn, race

Engines = type[Graft] | type[DuckDB] | type[Polars]
ENGINES: list[Engines] = [Graft, DuckDB, Polars]

# The first statement, which is not timed, waits for the process to start.
READY = {Graft: "SET TIME ZONE 'UTC'", DuckDB: "SELECT 1", Polars: "pl.select(1)"}

# Each engine infers as it does by default, once it is asked for a header and for dates.
OPEN = {
    "csv": {
        Graft: "csv OPTIONS (path {}, header 'true', inferSchema 'true', escape '\\u0022')",
        DuckDB: "read_csv({})",
        Polars: "pl.scan_csv({}, try_parse_dates=True)",
    },
    "json": {
        Graft: "json OPTIONS (path {})",
        DuckDB: "read_json({})",
        Polars: "pl.scan_ndjson({})",
    },
}

WRITE = {
    Graft: "INSERT OVERWRITE DIRECTORY {} USING parquet OPTIONS (compression 'snappy')"
    " SELECT * FROM orders",
    DuckDB: "COPY orders TO {} (FORMAT parquet, COMPRESSION snappy)",
    Polars: "tables['orders'].write_parquet({}, compression='snappy')",
}


class Files:
    def __init__(self, arguments: argparse.Namespace, size: Size) -> None:
        self.arguments = arguments
        self.size = size
        self.written: dict[str, float] = {}  # megabytes, by engine

    def scan(self, kind: str, aggregates: Aggregates, engine: Engines) -> Answer:
        source = OPEN[kind][engine].format(
            engine.quoted(orders_file(self.arguments, kind, self.size))
        )
        statements = {
            Graft: [f"CREATE TEMPORARY VIEW t USING {source}", in_sql(aggregates, "t")],
            DuckDB: [in_sql(aggregates, source, duckdb=True)],
            Polars: [in_polars(aggregates, source)],
        }
        with engine(self.arguments) as process:
            process.run(READY[engine])
            return in_turn(process, *statements[engine])

    def write(self, engine: Engines) -> Answer:
        """The rows are what DuckDB finds in the output."""
        orders = orders_file(self.arguments, "parquet", self.size)
        with tempfile.TemporaryDirectory(dir=orders.parent) as folder:
            target = Path(folder, "output")
            with engine(self.arguments) as process:
                process.add_table("orders", orders, cached=True)
                seconds = process.run(WRITE[engine].format(engine.quoted(target))).seconds
            files = sorted(target.glob("*.parquet")) if target.is_dir() else [target]
            self.written[engine.__name__] = sum(file.stat().st_size for file in files) / 1e6
            with DuckDB(self.arguments) as duckdb:
                output = f"read_parquet([{', '.join(map(duckdb.quoted, files))}])"
                return Answer(duckdb.run(in_sql(FLAT, output)).rows, seconds)

    def measure(self, job: str, run: Callable[[Engines], Answer]) -> Iterator[str]:
        title = f"{job}, {self.size.name}"
        contestants = {engine.__name__: partial(run, engine) for engine in ENGINES}
        result = race(title, contestants, self.arguments.rounds)
        print_row(title, result.milliseconds)
        yield from result.faults


def print_row(title: str, figures: Mapping[str, float]) -> None:
    ours, *theirs = figures.values()
    cells = "".join(f"{figure:10.1f}" for figure in figures.values())
    print(f"{title:30}{cells}{min(theirs) / ours:8.2f}", flush=True)


def run(arguments: argparse.Namespace) -> Iterator[str]:
    with DuckDB(arguments) as duckdb, Polars(arguments) as polars:
        print(
            f"\nFiles, {arguments.threads} threads, DuckDB {duckdb.version()}, Polars"
            f" {polars.version()}: median ms of {arguments.rounds}, and the better peer / Graft"
        )
    print(f"{'':30}" + "".join(f"{engine.__name__:>10}" for engine in ENGINES) + f"{'ratio':>8}")
    for size in arguments.sizes:
        files = Files(arguments, size)
        for kind, everything in (("csv", FLAT), ("json", NESTED)):
            if kind in arguments.sources:
                for columns, aggregates in (("all", everything), ("two", TWO)):
                    job = f"{kind.upper()}, {columns} columns"
                    yield from files.measure(job, partial(files.scan, kind, aggregates))
        if "parquet" in arguments.sources:
            yield from files.measure("Parquet write", files.write)
            print_row("  its size in MB", files.written)
