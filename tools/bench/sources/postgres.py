"""A table read whole from PostgreSQL, against the server's own binary COPY to nowhere."""

import argparse
import subprocess
import time
from collections.abc import Iterator
from functools import partial

from tools.bench.engines import Answer, Graft, Rows
from tools.bench.sources.aggregates import FLAT, in_sql
from tools.bench.sources.race import in_turn, race
from tools.postgres_server import Server, postgres_server

CREATE = """
SELECT setseed(0.5);
CREATE UNLOGGED TABLE orders AS SELECT
  i::bigint AS id,
  random(1, 1000000) AS customer_id,
  DATE '2020-01-01' + random(0, 1800) AS ordered,
  TIMESTAMP '2020-01-01' + random(0, 150000000) * INTERVAL '1 second' AS updated,
  (ARRAY['new', 'paid', 'shipped', 'delivered', 'returned'])[random(1, 5)] AS status,
  random(1, 20) AS quantity,
  random(0.01, 999.99)::numeric(10, 2) AS price,
  CASE WHEN random() < 0.75 THEN random() * 0.3 END AS discount,
  random() < 0.2 AS express,
  (ARRAY['Lisbon', 'São Paulo', 'Zürich', 'New York', 'Osaka'])[random(1, 5)] AS city,
  'user' || random(1, 1000000) || '@example.com' AS email,
  CASE WHEN random() < 0.9 THEN left(md5(i::text), random(8, 32)) END AS note
FROM generate_series(0, {rows} - 1) AS i;
ALTER TABLE orders ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE) orders;
"""


def copy_to_nowhere(server: Server, expected: Rows) -> Answer:
    command = [*server.psql, "--command=COPY orders TO STDOUT (FORMAT binary)"]
    start = time.perf_counter()
    subprocess.run(command, env=server.environment, stdout=subprocess.DEVNULL, check=True)
    return Answer(expected, time.perf_counter() - start)


def read(arguments: argparse.Namespace, server: Server, ranges: int) -> Answer:
    options = f"{server.options}, dbtable 'orders', pushDownAggregate 'false'"
    options += f", numPartitions '{ranges}'"
    if ranges > 1:
        options += f", partitionColumn 'id', lowerBound '0', upperBound '{arguments.postgres_rows}'"
    with Graft(arguments) as graft:
        graft.run("SET TIME ZONE 'UTC'")
        view = f"CREATE TEMPORARY VIEW orders USING jdbc OPTIONS ({options})"
        return in_turn(graft, view, in_sql(FLAT, "orders"))


def run(arguments: argparse.Namespace) -> Iterator[str]:
    ranges = max(2, arguments.threads)
    with postgres_server({"shared_buffers": "1GB"}) as server:
        server.sql(CREATE.format(rows=arguments.postgres_rows))
        version = server.sql("SHOW server_version")
        expected: Rows = [[*server.sql(in_sql(FLAT, "orders")).split("|")]]
        contestants = {
            "COPY to nowhere": partial(copy_to_nowhere, server, expected),
            "Graft, one connection": partial(read, arguments, server, 1),
            f"Graft, {ranges} ranges": partial(read, arguments, server, ranges),
        }
        result = race("PostgreSQL", contestants, arguments.rounds)
    print(
        f"\nPostgreSQL {version}, {arguments.postgres_rows:,} rows, {arguments.threads} threads:"
        f" median ms of {arguments.rounds}, and that / COPY's"
    )
    copy = result.milliseconds["COPY to nowhere"]
    for name, milliseconds in result.milliseconds.items():
        print(f"{name:30}{milliseconds:10.1f}{milliseconds / copy:8.2f}", flush=True)
    yield from result.faults
