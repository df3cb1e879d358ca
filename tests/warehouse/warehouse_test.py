"""What --warehouse keeps, and what it refuses."""

import shutil
import subprocess
from pathlib import Path

import pyarrow.parquet
from command import GRAFT, CommandTest, files_in


class Warehouse(CommandTest):
    def refusal(self):
        command = [GRAFT, "sql", "--warehouse", self.warehouse, "-e", "SELECT 1"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 1)
        return run.stderr

    # Every release must open this sample. It is never to be regenerated.
    def test_version_1_opens(self):
        shutil.copytree(Path(__file__).parent / "version_1", self.warehouse)
        sql = self.open()
        self.assert_rows(sql, "SHOW DATABASES", "default", "shop")
        self.assertIn("Comment|It's a shop", sql("DESCRIBE DATABASE shop"))
        self.assert_rows(
            sql,
            "FROM shop.orders",
            '1|9.50|ab |["x"]|2024-01-01',
            "2|0.00|NULL|NULL|2024-01-02",
        )
        self.assertIn("id|bigint|the key", sql("DESCRIBE shop.orders"))
        self.assert_rows(sql, "FROM `odd/name`", "1|a;b")
        self.assert_rows(sql, "FROM shop.totals", "9.50|2024-01-01 11:00:00")
        self.assert_fails(sql, "INSERT INTO shop.orders (price) VALUES (1)", "NOT_NULL")
        sql("INSERT INTO shop.orders (id) VALUES (3)")
        self.assert_rows(sql, "SELECT price, day FROM shop.orders WHERE id = 3", "0.00|NULL")

    def test_definitions_outlive_the_process_and_a_move(self):
        first = self.open()
        first(
            "CREATE DATABASE d COMMENT 'mine'",
            "USE d",
            r"""CREATE TABLE t (`a b` INT NOT NULL COMMENT 'it\'s; \\', c CHAR(2) DEFAULT 'x' || '',
                s STRUCT<`x,y`: MAP<STRING, ARRAY<DECIMAL(20, 3)>>, `select`: TIMESTAMP_NTZ>,
                i INTERVAL DAY TO MINUTE, p DATE) PARTITIONED BY (p) COMMENT 'a table'""",
            "INSERT INTO t (`a b`, p) VALUES (1, DATE '2024-01-01')",
            "ALTER TABLE t ADD COLUMNS (n INT DEFAULT 7)",
            "CREATE TABLE c USING csv OPTIONS (sep ';') AS SELECT 1 a, 'x' b",
            "CREATE TABLE l LIKE c",
            "CREATE TABLE e LOCATION 'outside' AS SELECT 5 a",
            "CREATE VIEW old (x) COMMENT 'a view' AS WITH c AS (FROM c) SELECT a -- why;\n FROM c",
            "ALTER VIEW old RENAME TO v",
            "CREATE TEMPORARY VIEW gone AS SELECT 1",
        )
        questions = [
            f"{words} d.{name}" for words in ["SHOW CREATE TABLE", "FROM"] for name in "tclev"
        ]
        answers = [first(question) for question in questions]
        self.assertEqual(answers[5:], [["1|x |NULL|NULL|7|2024-01-01"], ["1|x"], [], ["5"], ["1"]])
        self.assertIn(r"`a b` INT NOT NULL COMMENT 'it\'s; \\'", answers[0][0])
        self.assertIn("USING csv\nOPTIONS (\n  'sep' = ';')", answers[2][0])

        self.warehouse = self.warehouse.rename(self.folder / "moved [1] *=x")
        second = self.open(cwd="/")
        self.assertEqual([second(question) for question in questions], answers)
        self.assert_rows(second, "SHOW VIEWS IN d", "d|v|false")
        second("INSERT INTO d.c VALUES (2, 'y')")
        self.assert_rows(second, "FROM d.v", "1", "2")

    def test_partitions_keep_their_instants_in_another_time_zone(self):
        self.open()(
            "SET TIME ZONE 'Asia/Tokyo'",
            "CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 a, timestamp_seconds(0) p",
        )
        sql = self.open()
        sql("INSERT INTO t VALUES (2, timestamp_seconds(0))", "ALTER TABLE t ADD COLUMNS (b INT)")
        self.assert_rows(sql, "SELECT a, unix_seconds(p) FROM t", "1|0", "2|0")

    def test_other_programs_read_a_tables_folder(self):
        details = self.open()(
            "CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 a, 'x' p", "DESCRIBE EXTENDED t"
        )
        folder = self.warehouse / "default.db/t/data"
        self.assertIn(f"Location|{folder}|", details)
        [file] = folder.glob("p=x/*.parquet")
        self.assertEqual(pyarrow.parquet.ParquetFile(file).read().to_pylist(), [{"a": 1}])

    def test_drop_removes_only_the_warehouses_files(self):
        self.open()(
            "CREATE DATABASE d",
            "CREATE TABLE d.t AS SELECT 1 a",
            "CREATE TABLE d.e LOCATION 'outside' AS SELECT 1 a",
            "DROP DATABASE d CASCADE",
        )
        self.assertCountEqual(files_in(self.warehouse), ["VERSION", ".turns"])
        self.assert_rows(self.open(), "FROM parquet.`outside`", "1")

    def test_odd_names_stay_names(self):
        names = [
            "..",
            "../../x",
            "/x",
            ".work",
            "a%2fb",
            "a/b",
            "_t",
            "é 名",
            "*",
            "k=v",
            "';\n",
            "",
        ]
        sql = self.open()
        for i, name in enumerate(names):
            sql(f"CREATE TABLE `{name}` AS SELECT {i} a")
        later = self.open()
        self.assert_rows(later, "SHOW TABLES", *[f"default|{name}|false" for name in names])
        for i, name in enumerate(names):
            self.assert_rows(later, f"FROM `{name}`", str(i))
        self.assertEqual(list(self.folder.iterdir()), [self.warehouse])
        self.assertEqual(len(list((self.warehouse / "default.db").iterdir())), len(names))
        self.assert_fails(sql, f"CREATE TABLE {'t' * 300} (a INT)", "at most 252 bytes")

    def test_another_folder_or_a_later_version_is_refused_untouched(self):
        self.warehouse.mkdir()
        (self.warehouse / "notes.txt").write_text("mine")
        self.assertIn("is not a warehouse", self.refusal())
        (self.warehouse / "VERSION").write_text("Graft warehouse, version 2\n")
        self.assertIn("has version 2", self.refusal())
        self.assertCountEqual(files_in(self.warehouse), ["notes.txt", "VERSION"])

    def test_paths_cannot_reach_into_it(self):
        sql = self.open()
        sql("CREATE TABLE t AS SELECT 1 a")
        (self.folder / "link").symlink_to(self.warehouse)
        for path in ["warehouse", "link/default.db/t/data", f"file://{self.folder}"]:
            for words in ["INSERT OVERWRITE DIRECTORY", "CREATE OR REPLACE TABLE t LOCATION"]:
                self.assert_fails(sql, f"{words} '{path}' USING parquet SELECT 2 a", "PATH_INSIDE")
        self.assert_rows(sql, "FROM t", "1")

    def test_a_view_cannot_read_what_ends_with_the_session(self):
        sql = self.open()
        sql("CREATE TEMPORARY VIEW t AS SELECT 1", "DECLARE n = 't'", "CREATE TABLE u (a INT)")
        for query in ["FROM t", "SELECT n", "FROM IDENTIFIER(replace(n, 't', 'u'))"]:
            self.assert_fails(sql, f"CREATE VIEW v AS {query}", "INVALID_TEMP_OBJ_REFERENCE")
        self.assert_fails(sql, "EXECUTE IMMEDIATE 'CREATE VIEW v AS SELECT ?' USING 1", "UNBOUND")
        self.assertEqual(sql("CREATE VIEW v AS SELECT 2", "FROM v"), ["2"])

    def test_a_star_in_a_view_stays_the_columns_that_it_was(self):
        sql = self.open()
        sql("CREATE TABLE t (a INT)", "CREATE VIEW v (x) AS SELECT * FROM t")
        sql("CREATE OR REPLACE TABLE t AS SELECT 2 b, 1 a")
        self.assert_rows(sql, "FROM v", "1")
        self.assert_rows(self.open(), "FROM v", "1")

    def test_a_broken_table_troubles_no_other_and_can_be_dropped(self):
        broken = ["no_files", "no_plugin", "cut", "no_text", "external"]
        sql = self.open()
        for name in ["good", *broken[:-1]]:
            sql(f"CREATE TABLE {name} AS SELECT 1 a")
        sql("CREATE TABLE external LOCATION 'outside' AS SELECT 1 a")
        tables = self.warehouse / "default.db"
        shutil.rmtree(self.folder / "outside")
        shutil.rmtree(tables / "no_files/data")
        (tables / "no_plugin/table.sql").write_text("CREATE TABLE this (a INT) USING vault;")
        (tables / "cut/table.sql").write_text("CREATE TABLE this (a INT)")
        (tables / "no_text/table.sql").unlink()

        sql = self.open()
        self.assert_rows(sql, "FROM good", "1")
        self.assert_rows(sql, "DESCRIBE external", "a|int|NULL")
        causes = ["PATH_NOT_FOUND", "`vault`", "cut/table.sql", "is missing", "PATH_NOT_FOUND"]
        for name, cause in zip(broken, causes, strict=True):
            self.assert_fails(sql, f"FROM {name}", cause)
            sql(f"DROP TABLE {name}")
        self.assert_rows(sql, "SHOW TABLES", "default|good|false")

    def test_secrets_are_kept_only_by_reference(self):
        url = f"jdbc:sqlite:{self.folder}/hunter2"
        sql = self.open(env={"ADDRESS": url})
        create = "CREATE TABLE t USING jdbc OPTIONS (dbtable 't', {}) AS SELECT 1 a"
        for secret in ["password 'hunter2'", "url 'jdbc:sqlite:db?PWD=hunter2'"]:
            self.assert_fails(sql, create.format(secret), "SECRET_IN_WAREHOUSE")
        sql(create.format("url '${env:ADDRESS}'"))
        self.assertNotIn(b"hunter2", b"".join(files_in(self.warehouse).values()))
        self.assert_rows(self.open(env={"ADDRESS": url}), "FROM t", "1")
        self.assert_fails(self.open(), "FROM t", "variable ADDRESS")

    def test_processes_see_each_others_changes(self):
        one, two = self.open(), self.open()
        one("CREATE TABLE t AS SELECT 1 a")
        two("CACHE TABLE above AS SELECT sum(a) FROM t", "CACHE TABLE t")
        one("INSERT INTO t VALUES (2)")
        self.assert_rows(two, "FROM above", "3")
        two("CREATE OR REPLACE TABLE t AS SELECT 'x' b", "ALTER TABLE t RENAME TO u")
        self.assert_fails(one, "FROM t", "TABLE_OR_VIEW_NOT_FOUND")
        self.assert_fails(one, "CREATE TABLE u (a INT)", "ALREADY_EXISTS")
        self.assert_rows(one, "SELECT b FROM u", "x")

    def test_writers_at_once_lose_nothing(self):
        writers = [self.open() for _ in range(3)]
        statements = [
            "CREATE TABLE IF NOT EXISTS n AS SELECT 0 a",
            *["INSERT OVERWRITE n SELECT a + 1 FROM n"] * 5,
        ]
        for statement in statements:
            for writer in writers:
                writer.send(statement)
        for writer in writers * len(statements):
            writer.receive()
        self.assert_rows(self.open(), "FROM n", "15")
