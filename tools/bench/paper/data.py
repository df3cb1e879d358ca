"""The tables, with the shapes that the paper gives and the sizes that one machine holds."""

import argparse
from pathlib import Path

from tools.bench.generated import draw, letters, parquet_file

ROWS = {
    "pairs": 1_000_000_000,
    "messages": 10_000_000,
    "rankings": 2_000_000,
    "uservisits": 15_000_000,
    "documents": 5_000_000,
}


def rows_of(arguments: argparse.Namespace, table: str) -> int:
    return max(1, int(ROWS[table] * arguments.fraction))


def skewed(salt: int, count: int) -> str:
    """A number below `count`, about as often as Zipf's law has it."""
    return f"CAST(floor(pow({count}, {draw(salt, 10**9)} / 1e9)) - 1 AS INT)"


def words(salt: int, count: int) -> str:
    dictionary = f"(SELECT list({letters('n')} ORDER BY n) FROM range(50000) AS entries(n))"
    picks = (f"{dictionary}[1 + {skewed(salt + i, 50_000)}]" for i in range(count))
    return f"concat_ws(' ', {', '.join(picks)})"


def url(page: str) -> str:
    return f"'http://' || {letters(f'({page} // 16)')} || '.example/page/' || {page} || '.html'"


def table_file(arguments: argparse.Namespace, table: str) -> Path:
    pages = rows_of(arguments, "rankings")
    address = ", ".join(draw(salt, 256) for salt in range(1, 5))
    columns = {
        "pairs": f"{draw(1, 100_000)} AS a, {draw(2, 1000)} AS b",
        "messages": f"i AS id, {draw(1, 10)} AS channel, {words(2, 10)} AS text",
        # Ranks over 1,000, 100 and 10 are held by 0.04%, 0.9% and 23% of the pages.
        "rankings": f"""{url("i")} AS pageURL,
            CAST(3.6 * pow((1 + {draw(1, 10**9)}) / 1e9, -0.714) AS INT) AS pageRank,
            1 + {draw(2, 100)} AS avgDuration""",
        "uservisits": f"""concat_ws('.', {address}) AS sourceIP,
            {url(f"CAST({draw(5, pages)} AS BIGINT)")} AS destURL,
            DATE '1970-01-01' + {draw(6, 15_000)} AS visitDate,
            {draw(7, 10**9)} / 1e9 AS adRevenue""",
        "documents": f"""{words(1, 4)} || CASE WHEN {draw(5, 2)} = 0 THEN ''
            ELSE ' <a href=' || {url(skewed(6, pages))} || '>' END
            || ' ' || {words(7, 4)} AS line""",
    }
    query = f"SELECT {columns[table]} FROM range({rows_of(arguments, table)}) AS numbers(i)"
    return parquet_file(arguments, f"paper-{arguments.fraction:g}", table, query)
