"""Tables that DuckDB generates, the same in every run. Their queries number the rows as `i`."""

import argparse
from pathlib import Path

from tools.bench.engines import DuckDB


def draw(salt: int, count: int | str) -> str:
    """A number below `count`, independent for each row and salt."""
    return f"CAST(hash(i * 64 + {salt}) % ({count}) AS INT)"


def one_of(salt: int, choices: list[str]) -> str:
    return f"{choices}[1 + {draw(salt, len(choices))}]"


def letters(number: str) -> str:
    """A word of 3 to 10 letters, always the same for one number."""
    digits = f"left(lower(hex(hash({number}))), 3 + CAST({number} % 8 AS INT))"
    return f"translate({digits}, '0123456789', 'ilmnoprstu')"


def parquet_file(arguments: argparse.Namespace, folder: str, table: str, query: str) -> Path:
    """The rows of the query, written on first use."""
    path: Path = arguments.cache / folder / f"{table}.parquet"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.partial")
        with DuckDB(arguments) as duckdb:
            duckdb.run(f"COPY ({query}) TO {duckdb.quoted(partial)} (FORMAT parquet)")
        partial.rename(path)
    return path
