"""Where one query means different numbers to Spark and to DuckDB.

DuckDB divides decimals in doubles, and Spark rounds each quotient to its type's scale. That is
allowed for in a result (see `answers`), but not in a quotient that is computed with further. There
DuckDB's text is made to round as Spark does. Graft always gets the query as it is.
"""

import re

EDITS = {
    # The divisor is a DECIMAL(23,6).
    ("tpcds", 58): (r"/\((\(\w+\+\w+\+\w+\)/3)\)", r"/round(\1, 6)"),
    # Each term of the sum is a DECIMAL(38,12).
    ("tpcds", 66): (r"sum\((\w+/w_warehouse_sq_ft)\)", r"sum(round(\1, 12))"),
    # 23 / 40 rounds to 0.58, and the double nearest to it to 0.57.
    ("tpcds", 78): (r"round\((.*),2\) ratio", r"round(CAST(\1 AS DECIMAL(18,12)), 2) ratio"),
}


def for_duckdb(suite: str, number: int, query: str) -> str:
    if (suite, number) not in EDITS:
        return query
    return re.sub(*EDITS[suite, number], query)
