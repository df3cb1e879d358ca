"""Writes, through each driver."""

import itertools
import signal

from harness import DatabaseTest, odbc_options, server

NUMBERS = itertools.count()


class Writing:
    BAD_ROW = 4500  # in the second batch
    VALUES = r"""
        SELECT true AS `a b`, 9223372036854775807 AS big, 0.1D + 0.2D AS f, -1.50 AS d,
          12345678901234567890.123456789 AS wide, 'é😀\t\n\\N"\'' AS `s"`, '' AS empty,
          repeat('xy', 20000) AS long, X'00FF5C' AS bytes, DATE '1500-02-03' AS day,
          TIMESTAMP '2024-10-27 00:30:00.123456Z' AS at,
          TIMESTAMP_NTZ '2024-03-31 02:30' AS local"""

    def setUp(self):
        super().setUp()
        self.name = f"written_{next(NUMBERS)}"

    def create(self, query, verb="CREATE", more=""):
        options = f"{self.options}, dbtable '{self.name}'{more}"
        return f"{verb} TABLE t USING jdbc OPTIONS ({options}) AS {query}"

    def stored(self, columns="count(*), sum(id)"):
        self.view("stored", self.name)
        return self.rows(f"SELECT {columns} FROM stored")

    def test_values_come_back(self):
        self.rows("SET spark.sql.session.timeZone = Europe/Paris")
        query = f"{self.VALUES} UNION ALL SELECT {', '.join(['NULL'] * 12)}"
        self.rows(self.create(query))
        self.assertCountEqual(self.stored("*"), self.rows(query))

    def test_modes(self):
        self.rows(self.create("FROM range(5000)"))
        self.rows("INSERT INTO t VALUES (-1), (NULL)")
        self.assertEqual(self.stored(), [["5002", "12497499"]])
        self.rows("INSERT OVERWRITE t SELECT id * 2 FROM t WHERE id < 4")
        self.assertEqual(self.stored(), [["5", "10"]])
        self.rows(self.create("SELECT id + 1 AS id, 'x' AS s FROM stored", "CREATE OR REPLACE"))
        self.assertEqual(self.stored("sum(id), max(s)"), [["15", "x"]])
        self.rows("DROP TABLE t")
        self.fails(self.create("SELECT 1 AS id"), "ALREADY_EXISTS")
        self.assertEqual(self.stored(), [["5", "15"]])

    def test_a_failed_overwrite_leaves_the_old_rows(self):
        bad, rows = self.BAD_ROW, f"FROM range({self.BAD_ROW + 10})"
        checked = f", createTableColumnTypes 'ID BIGINT CHECK (id NOT IN (-1, {bad}))'"
        self.rows(self.create("FROM range(3)", more=checked))
        self.fails(f"INSERT OVERWRITE t SELECT 1 DIV ({bad} - id) {rows}", "DIVIDE_BY_ZERO")
        self.fails(f"INSERT OVERWRITE t {rows}", "constraint")
        self.fails(self.create(rows, "CREATE OR REPLACE", checked), "constraint")
        kept = self.create("SELECT -1 AS id", "CREATE OR REPLACE", ", truncate 'true'")
        self.fails(kept, "constraint")
        self.assertEqual(self.stored(), [["3", "3"]])

    def test_refuses_a_type_that_it_cannot_store(self):
        self.fails(self.create("SELECT map(1, 2) AS m"), "UNSUPPORTED_DATA_TYPE", "`m`")


class Postgres(Writing, DatabaseTest):
    def test_values_that_only_it_has(self):
        query = r"""SELECT array('a"\\,', NULL, 'NULL') AS a, array(1.5) AS b, float('NaN') AS c,
                      DATE '-0044-03-15' AS d, TIMESTAMP '1880-01-01 00:00:00' AS e, 1Y AS f"""
        self.rows("SET spark.sql.session.timeZone = Europe/Amsterdam")
        self.rows(self.create(query))
        self.assertEqual(self.stored("*"), self.rows(query))

    def test_strings_go_into_columns_of_other_types(self):
        server().sql(f"CREATE TABLE {self.name} (j jsonb)")
        self.view("t", self.name)
        self.rows("""INSERT INTO t VALUES ('{"a":1}')""")
        self.assertEqual(server().sql(f"SELECT j->'a' FROM {self.name}"), "1")

    def test_a_killed_overwrite_leaves_the_old_rows(self):
        server().sql(f"""
            CREATE TABLE {self.name} AS SELECT 7 AS id;
            ALTER TABLE {self.name} ADD CHECK (pg_advisory_xact_lock_shared(2) IS NOT NULL)""")
        self.view("t", self.name)
        with self.holding("SELECT pg_advisory_lock(2)"):
            self.graft.send("INSERT OVERWRITE t VALUES (1)")
            self.wait_for("SELECT count(*) = 1 FROM pg_locks WHERE NOT granted")
            self.graft.process.send_signal(signal.SIGKILL)
        self.assertEqual(server().sql(f"TABLE {self.name}"), "7")


class Odbc(Writing, DatabaseTest):
    BAD_ROW = 45  # each row is a round trip

    @property
    def options(self):
        return odbc_options()


class Sqlite(Writing, DatabaseTest):
    @property
    def options(self):
        return f"url 'jdbc:sqlite:{self.folder}/t.db'"

    def test_refuses_what_it_would_change(self):
        self.fails(self.create("SELECT double('NaN') AS f"), "UNWRITABLE_VALUE", "NaN")
        numeric = ", createTableColumnTypes 'd DECIMAL(20,2)'"
        self.fails(self.create("SELECT 12345678901234567.89 AS d", more=numeric), "UNWRITABLE")
