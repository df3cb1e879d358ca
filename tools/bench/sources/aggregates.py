"""The queries: one aggregate of each column, so that every value must be read."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    sql: str
    polars: str
    duckdb: str | None = None  # where it differs


SUM = Measure("sum({})", "cast(pl.Int64).sum()")
MEAN = Measure("CAST(avg({}) AS DECIMAL(18, 4))", "mean().round(4)")
LAST = Measure("max({})", "max()")
TRUES = Measure("sum(CAST({} AS INT))", "sum()")
LETTERS = Measure("sum(length({}))", "str.len_chars().cast(pl.Int64).sum()")
ITEMS = Measure("sum(array_size({}))", "list.len().sum()", duckdb="sum(len({}))")

Aggregates = dict[str, Measure]

TWO: Aggregates = {"quantity": SUM, "status": LETTERS}
SHARED: Aggregates = TWO | {
    "id": SUM,
    "ordered": LAST,
    "updated": LAST,
    "price": MEAN,
    "discount": MEAN,
    "express": TRUES,
    "note": LETTERS,
}
FLAT: Aggregates = SHARED | {"customer_id": SUM, "email": LETTERS, "city": LETTERS}
NESTED: Aggregates = SHARED | {
    "customer.id": SUM,
    "customer.email": LETTERS,
    "customer.address.city": LETTERS,
    "tags": ITEMS,
}


def in_sql(aggregates: Aggregates, table: str, duckdb: bool = False) -> str:
    calls = [
        (measure.duckdb if duckdb and measure.duckdb else measure.sql).format(column)
        for column, measure in aggregates.items()
    ]
    return f"SELECT {', '.join(calls)} FROM {table}"


def in_polars(aggregates: Aggregates, frame: str) -> str:
    calls = []
    for path, measure in aggregates.items():
        column, *fields = path.split(".")
        inside = "".join(f".struct.field({field!r})" for field in fields)
        calls.append(f"pl.col({column!r}){inside}.{measure.polars}.alias({path!r})")
    return f"{frame}.select({', '.join(calls)}).collect()"
