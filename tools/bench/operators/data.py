"""The tables. Each has as many rows as asked for, but `owners` has a tenth."""

import argparse
from pathlib import Path

from tools.bench.generated import draw, letters, one_of, parquet_file

WORDS = """the of and to in order parcel delivery customer invoice payment refund urgent please
check before after morning evening office warehouse damaged missing returned special express
regular final pending quickly carefully account address number call again never always"""
CITIES = "Lisbon,São Paulo,Zürich,New York,Osaka,Nairobi,Kraków,Buenos Aires,Oslo,Ho Chi Minh City"


def words(salt: int, count: int) -> str:
    return ", ".join(one_of(salt + i, WORDS.split()) for i in range(count))


def scattered(number: str) -> str:
    return f"CAST(hash({number}) >> 1 AS BIGINT)"


OWNER = draw(3, "{rows} // 10")
DAY = f"DATE '1995-01-01' + {draw(1, 11_000)}"
MOMENT = f"TIMESTAMP '1995-01-01' + to_seconds({draw(2, 950_000_000)})"

COLUMNS = {
    "facts": f"""
        i AS id,
        {scattered("i")} AS token,
        {draw(1, 8)} AS few,
        {draw(2, 1000)} AS thousand,
        {OWNER} AS owner,
        {scattered(OWNER)} AS sparse,
        CAST(pow({{rows}} // 10, pow({draw(4, 10**9)} / 1e9, 3)) AS INT) - 1 AS skewed,
        CASE WHEN {draw(5, 10)} = 0 THEN {draw(6, "{rows} // 100")} END AS rare,
        {draw(7, 10_000)} AS amount,
        {draw(8, 10**9)} / 1e6 AS score""",
    "owners": f"""
        CAST(i AS INT) AS owner,
        {scattered("CAST(i AS INT)")} AS sparse,
        'customer-' || {letters("CAST(i AS INT)")} || '-' || i AS name,
        {draw(9, 100)} AS region""",
    "labels": f"""
        {one_of(1, CITIES.split(","))} AS city,
        'customer-' || {letters(OWNER)} || '-' || {OWNER} AS name,
        {letters(draw(4, 5000))} AS tag,
        {draw(7, 10_000)} AS amount""",
    "texts": f"""
        concat_ws(' ', {words(10, 4)}, {draw(1, 100_000)}, {words(20, 3)}) AS note,
        {words(30, 1)} || '.' || {words(31, 1)} || {draw(2, 10_000)} || '@'
            || {one_of(3, ["example.com", "example.org", "mail.example.net"])} AS email,
        {one_of(4, CITIES.split(","))} || ', ' || {draw(5, 100_000)} AS place""",
    "spellings": f"""
        CAST({draw(3, 10**9)} AS VARCHAR) AS integer_text,
        CAST({draw(4, 10**8)} * 0.01 AS VARCHAR) AS decimal_text,
        CAST({DAY} AS VARCHAR) AS date_text,
        CAST({MOMENT} AS VARCHAR) AS time_text,
        strftime({MOMENT}, '%d/%m/%Y %H:%M') AS local_text,
        CASE WHEN {draw(5, 5)} = 0 THEN 'n/a' || {draw(6, 10**6)}
            ELSE CAST({draw(6, 10**6)} AS VARCHAR) END AS dirty_text""",
    "events": f"{DAY} AS opened, {MOMENT} AS seen, {draw(3, 400)} AS lapse",
    "ledger": f"""
        CAST({draw(1, 10**7)} * 0.01 AS DECIMAL(12,2)) AS price,
        CAST(CAST(hash(i) >> 2 AS DECIMAL(38,0)) * 1.000007 AS DECIMAL(28,6)) AS balance,
        CAST((1 + {draw(2, 10**6)}) * 0.0001 AS DECIMAL(8,4)) AS rate,
        {draw(3, 1000)} AS account""",
    "nests": f"""
        [{", ".join(draw(salt, 1000) for salt in range(1, 8))}][:1 + {draw(8, 7)}] AS numbers,
        [{words(10, 3)}][:1 + {draw(13, 3)}] AS tags,
        struct_pack(x := {draw(14, 1000)}, inside := struct_pack(y := {draw(15, 1000)})) AS point,
        map(['width', 'height', 'depth'], [{draw(16, 99)}, {draw(17, 99)}, {draw(18, 99)}]) AS sizes
        """,
    "sales": f"""
        i AS id,
        {DAY} AS sold,
        {draw(3, 50)} AS quantity,
        CAST({draw(4, 10**7)} * 0.01 AS DECIMAL(12,2)) AS price,
        {draw(5, 10**6)} / 1e3 AS weight,
        {one_of(6, CITIES.split(","))} AS city,
        CASE WHEN {draw(7, 10)} > 0 THEN {words(8, 1)} || {draw(9, 10**6)} END AS code""",
}

# Whether two engines hold the same `sales`.
SALES_SUMMARY = """SELECT count(*), sum(id), max(sold), sum(quantity), sum(price), sum(weight),
    sum(length(city)), count(code), max(code) FROM {}"""


def table_file(arguments: argparse.Namespace, table: str, rows: int) -> Path:
    count = rows // 10 if table == "owners" else rows
    query = f"SELECT {COLUMNS[table].format(rows=rows)} FROM range({count}) AS numbers(i)"
    return parquet_file(arguments, f"operators-{rows}", table, query)
