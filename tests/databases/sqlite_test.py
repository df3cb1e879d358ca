import sqlite3
import subprocess
from contextlib import closing

from harness import GRAFT, DatabaseTest


class Sqlite(DatabaseTest):
    @property
    def options(self):
        return f"url 'jdbc:sqlite:{self.folder}/t.db'"

    def execute(self, script, name="t.db"):
        with closing(sqlite3.connect(self.folder / name)) as database:
            database.executescript(script)

    def with_table(self, name):
        command = [GRAFT, "sql", "--format=csv", f"--table=t={self.folder / name}", "-e", "FROM t"]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.stdout + done.stderr

    def test_a_file_with_one_table_opens_by_its_path(self):
        for name in "a.sqlite", "b.DB":
            self.execute("CREATE TABLE [x.y] AS SELECT 1 AS a", name)
            self.assertEqual(self.with_table(name), "a\n1\n")
        self.execute("CREATE TABLE z (a)", "a.sqlite")
        self.assertIn("holds the tables x.y, z", self.with_table("a.sqlite"))

    def test_a_file_with_one_table_takes_rows_by_its_path(self):
        self.execute("CREATE TABLE x (a INT)")
        self.rows(f"CREATE TEMPORARY VIEW t USING sqlite OPTIONS (path '{self.folder}/t.db')")
        self.rows("INSERT INTO t VALUES (1)")
        self.assertEqual(self.rows("FROM t"), [["1"]])

    def test_a_numeric_column_of_whole_numbers_takes_a_fraction(self):
        self.execute("CREATE TABLE t (price NUMERIC); INSERT INTO t VALUES (10.00)")
        self.view("t")
        self.rows("INSERT INTO t VALUES (9.99), (3)")
        with closing(sqlite3.connect(self.folder / "t.db")) as database:
            self.assertEqual(database.execute("SELECT * FROM t").fetchall(), [(10,), (9.99,), (3,)])

    def test_a_missing_file_is_not_created(self):
        self.fails(self.view_statement("t", f"{self.options}, dbtable 't'"), "PATH_NOT_FOUND")
        self.assertIn("PATH_NOT_FOUND", self.with_table("t.db"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_damaged_file_is_named(self):
        self.execute("CREATE TABLE t (a BLOB); INSERT INTO t VALUES (zeroblob(50000))")
        whole = (self.folder / "t.db").read_bytes()
        for damaged in whole[:20000], b"a,b\n" * 100:
            (self.folder / "t.db").write_bytes(damaged)
            self.assertIn(f"SQLite says of {self.folder}/t.db", self.with_table("t.db"))

    def test_types_are_declared_or_inferred(self):
        self.execute("""
            CREATE TABLE t (a TINYINT, b DECIMAL(4,2), c DATE, d DATETIME, e, f NUMERIC, g, h);
            INSERT INTO t VALUES
              (1 << 40, 0.1 + 0.2, '2024-02-29', '2024-02-29T10:00', 1, 1, 'x', 1),
              (NULL, 3, NULL, NULL, 2, 1.5, 0.1 + 0.2, x'41')""")
        self.view("t")
        self.assertEqual(
            " ".join(self.types("t")),
            "bigint decimal(4,2) date timestamp_ntz bigint double string binary",
        )
        self.assertEqual(
            self.rows("FROM t"),
            [
                [str(2**40), "0.30", "2024-02-29", "2024-02-29 10:00:00", "1", "1.0", "x", "1"],
                [None, "3.00", None, None, "2", "1.5", "0.30000000000000004", "A"],
            ],
        )

    def test_a_value_of_another_type_is_an_error_and_can_be_read_as_text(self):
        for kind, value in [
            ("INTEGER", "abc"),
            ("INTEGER", "1.5"),
            ("REAL", ""),
            ("BOOLEAN", "2"),
            ("DECIMAL(4,2)", "1.005"),
            ("DATE", "2024"),
            ("DATE", "2024-01-01 10:00"),
            ("DATETIME", "2024-01-01 10:00+02:00"),
            ("DATETIME", "1700000000"),
        ]:
            self.execute(f"DROP TABLE IF EXISTS t; CREATE TABLE t (x {kind})")
            self.execute(f"INSERT INTO t VALUES ('{value}')")
            self.view("t")
            for query in "FROM t", "SELECT max(x) FROM t":
                self.fails(query, "UNREADABLE_VALUE", value)
            self.view("t", more="customSchema 'x STRING'")
            self.assertEqual(self.rows("FROM t"), [[value]])

    def test_a_filter_does_not_count_text_as_a_large_number(self):
        self.execute("CREATE TABLE t (x INTEGER); INSERT INTO t VALUES (1), ('n/a')")
        self.view("t")
        self.fails("SELECT count(*) FROM t WHERE x > 5", "UNREADABLE_VALUE", "n/a")

    def test_reads_ranges(self):
        self.execute("""CREATE TABLE t AS WITH n(x) AS (SELECT 1 UNION SELECT x + 1 FROM n LIMIT 99)
                        SELECT nullif(x, 5) AS x FROM n""")
        self.view("t", more="partitionColumn 'x', lowerBound 10, upperBound 50, numPartitions 5")
        self.assertEqual(self.rows("SELECT count(*), sum(x + 1) FROM t"), [["99", "5043"]])

    def test_a_query_times_out(self):
        endless = "WITH n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT x FROM n"
        self.execute("CREATE TABLE t (a)")
        options = f"{self.options}, queryTimeout 1, query '{endless}'"
        self.fails(self.view_statement("t", options), "queryTimeout")

    def test_through_odbc(self):
        self.execute("CREATE TABLE t (a INTEGER, b TEXT); INSERT INTO t VALUES (1 << 40, 'é')")
        url = f"url 'jdbc:odbc:Driver=SQLite3;Database={self.folder}/t.db'"
        self.rows(self.view_statement("t", f"{url}, dbtable 't'"))
        self.rows("INSERT INTO t VALUES (2, NULL)")
        self.assertEqual(self.rows("FROM t"), [[str(2**40), "é"], ["2", None]])
        self.rows(f"CREATE TABLE r USING jdbc OPTIONS ({url}, dbtable 'r') AS SELECT 0.1D + 0.2D f")
        self.assertEqual(self.rows("FROM r"), [["0.30000000000000004"]])
        self.fails("INSERT INTO r VALUES (double('NaN'))", "UNWRITABLE_VALUE")
        self.execute("INSERT INTO t VALUES ('n/a', '')")
        self.fails("SELECT count(*) FROM t WHERE a > 5", "UNREADABLE_VALUE")
