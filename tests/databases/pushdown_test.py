"""Queries on awkward data have the same answers with and without pushdown."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from harness import GRAFT, DatabaseTest, odbc_options, server

ROWS = """(1, 1, 'a', 0.5, true), (2, -2147483648, 'B', -0.0, false), (3, NULL, 'b', 0.0, NULL),
          (4, 2147483647, 'é', NULL, true), (5, 2147483647, NULL, 9e300, false),
          (6, 1, 'a ', -1.5, true), (7, 0, '', 0.1, NULL), (8, 7, 'A%_', 2, true)"""


def setUpModule():
    server().sql(f"""
        CREATE EXTENSION citext;
        CREATE COLLATION any_case
          (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE TYPE size AS ENUM ('small', 'large');
        CREATE TABLE t (id int PRIMARY KEY, i int, s text COLLATE "en-x-icu", f float8, b boolean);
        INSERT INTO t VALUES {ROWS};
        CREATE TABLE u AS SELECT id + 2 AS id, i, s COLLATE any_case AS s, s::citext AS ci,
          s::char(3) AS ch, s::varchar COLLATE "default" AS v,
          CASE id WHEN 1 THEN 'NaN' WHEN 2 THEN 'Infinity' ELSE f END AS f,
          (id / 7.0 - 0.5)::numeric(10,3) AS d, (1e19 / id)::numeric(30,10) AS wide,
          9223372036854775807 - id AS big, (ARRAY['small', 'large'])[id % 3]::size AS e,
          DATE '0002-01-01' - id * 150 AS day,
          TIMESTAMPTZ '2024-03-31 00:00Z' + id * INTERVAL '20 minutes' AS at FROM t;
        ANALYZE t, u;
    """)


def create_sqlite_tables(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            CREATE TABLE t (id INTEGER PRIMARY KEY, i INT, s TEXT COLLATE NOCASE, f REAL,
                            b BOOLEAN);
            INSERT INTO t VALUES {ROWS};
            CREATE TABLE u (id INT, s TEXT COLLATE RTRIM, mixed STRING, d DECIMAL(5,2));
            INSERT INTO u SELECT id, s, iif(id % 2, s, id * 3), id / 4.0 FROM t""")


def filters(table, *conditions):
    return [f"SELECT id FROM {table} WHERE {condition}" for condition in conditions]


def on_strings(table, column):
    return [
        *filters(table, f"{column} = 'b'", f"{column} <> 'a'", f"{column} < 'a'"),
        *filters(table, f"{column} IN ('a', 'é')", f"{column} <=> 'B'", f"{column} LIKE 'A%'"),
        *filters(table, f"contains({column}, '%')"),
        f"SELECT {column}, count(*) FROM {table} GROUP BY 1",
        f"SELECT min({column}), max({column}) FROM {table}",
        f"SELECT count(DISTINCT {column}) FROM {table}",
        f"SELECT id FROM {table} ORDER BY {column} DESC, id LIMIT 5",
    ]


ON_INTEGERS = [
    *filters("t", "i IS NULL", "NOT (i > 0 OR id = 2)", "i NOT IN (1, 7)", "i < 3000000000"),
    *filters("t", "i = id", "coalesce(i, id) = 3", " OR ".join(f"id > {n}" for n in range(5, 60))),
    "SELECT count(*), count(i), sum(i), min(i), max(i) FROM t",
    "SELECT count(*), sum(i) FROM t WHERE id > 100",
    "SELECT i, count(*) FILTER (WHERE id > 2) FROM t GROUP BY i HAVING count(*) > 1",
    "SELECT sum(CASE WHEN i > 0 THEN 1 ELSE 0 END) FROM t",
    "SELECT id FROM t ORDER BY i, id LIMIT 3",
    "SELECT id FROM t ORDER BY i DESC NULLS FIRST, id LIMIT 3 OFFSET 1",
    "SELECT count(*) FROM (FROM t ORDER BY id LIMIT 4) a",
    "SELECT a.id, b.id FROM t a JOIN t b ON a.i = b.id",
    "SELECT count(x) FROM t a LEFT JOIN (SELECT id, coalesce(i, 5) x FROM t) b ON a.i = b.id",
    "SELECT count(a.id), count(*) FROM t a RIGHT JOIN t b ON a.id = b.i AND a.id > 1",
    "SELECT id FROM t a WHERE EXISTS (FROM t b WHERE b.i = a.id AND b.id > 6)",
    "SELECT id FROM t a ANTI JOIN t b ON b.i = a.id",
]
NEVER_PUSHED = [
    *filters("t", "i <> 0 AND 10 / i > 1", "upper(s) = 'B'"),
    "SELECT sum(f), avg(f) FROM t",
    "SELECT f, count(*) FROM t GROUP BY f",
    "SELECT a.id, b.id FROM t a FULL JOIN t b ON a.i = b.id",
]


class Pushdown(DatabaseTest):
    def test_postgres(self):
        self.rows("SET spark.sql.session.timeZone = Europe/Paris")
        pushed = [
            *ON_INTEGERS,
            *on_strings("t", "s"),
            *(sql for column in ["s", "ci", "ch", "v", "e"] for sql in on_strings("u", column)),
            *filters("t", "b", "NOT b", "s LIKE '_'", "s LIKE '% '", "i > 0.5"),
            *filters("u", "f > 1e308", "f = double('NaN')", "f = 0", "d > 0.0714", "d * d < 0.1"),
            *filters("u", "day < DATE '0000-06-01'", "at > '2024-03-31 03:10'"),
            "SELECT avg(i), avg(d), avg(wide), sum(d), sum(wide), sum(d * d + 1), max(f) FROM u",
            "SELECT avg(d), avg(i), min(day), max(at) FROM u WHERE id > 100",
            "SELECT id FROM u ORDER BY f DESC, id LIMIT 4",
            "SELECT count(*) FROM t JOIN u ON t.s = u.s",
            "SELECT count(*) FROM t JOIN u ON t.s = u.ci JOIN u w ON w.v = u.s",
        ]
        kept = [*NEVER_PUSHED, "SELECT max(b) FROM t", *filters("t", r"s = 'a\u0000'")]
        self.compare_pushdown(["t", "u"], pushed, kept + filters("t", r"s LIKE 'A\\%_'"))
        self.assertEqual(self.rows("SELECT id FROM u WHERE ch = 'a' ORDER BY id"), [["3"], ["8"]])
        self.fails("SELECT sum(big) FROM u", "ARITHMETIC_OVERFLOW")


class SqlitePushdown(DatabaseTest):
    @property
    def options(self):
        return f"url 'jdbc:sqlite:{self.folder}/t.db'"

    def test_sqlite(self):
        create_sqlite_tables(self.folder / "t.db")
        pushed = [
            *ON_INTEGERS,
            *on_strings("t", "s"),
            *on_strings("u", "s"),
            *on_strings("u", "mixed"),
            *filters("t", "b", "f = 0", "f > 0.1"),
            *filters("u", "mixed < '2'", "mixed = '06'"),
            "SELECT avg(i) FROM t",
            "SELECT count(*) FROM t JOIN u ON t.s = u.s",
        ]
        kept = [*filters("t", "s LIKE 'a_'", "f < double('NaN')"), "SELECT sum(d) FROM u"]
        self.compare_pushdown(["t", "u"], pushed, NEVER_PUSHED + kept)


class OdbcPushdown(DatabaseTest):
    @property
    def options(self):
        return odbc_options()

    def test_odbc(self):
        pushed = [*ON_INTEGERS, "SELECT sum(d), max(wide) FROM u WHERE d > 0.0714"]
        strings = [*on_strings("t", "s"), *on_strings("u", "s"), *on_strings("u", "v")]
        self.compare_pushdown(["t", "u"], pushed, NEVER_PUSHED + strings)


class SourceSuite(DatabaseTest):
    """Graft's tests for any source, which suite.cc runs on the table that it is given."""

    def check(self, options, aspects="*"):
        view = {"VIEW_STATEMENT": self.view_statement("t", options)}
        done = subprocess.run(
            [Path(GRAFT).with_name("database_suite"), f"--gtest_filter={aspects}"],
            env=os.environ | view,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_postgres(self):
        ranges = "partitionColumn 'id', lowerBound 3, upperBound 9, numPartitions 3"
        # The suite compares with a copy, whose strings are not padded as a CHAR(n) is.
        table = "(SELECT id, i, s, ci, f, d, e, day, at FROM u) u"
        # Each query connects anew, so all the aspects would take long.
        aspects = "*/aggregates:*/early_stop:*/partitions"
        self.check(f"{self.options}, dbtable '{table}', {ranges}", aspects)

    def test_sqlite(self):
        create_sqlite_tables(self.folder / "t.db")
        self.check(f"url 'jdbc:sqlite:{self.folder}/t.db', dbtable 't'")
