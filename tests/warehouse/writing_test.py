"""Statements that write to data sources."""

import sqlite3
import subprocess
from contextlib import closing

from command import GRAFT, CommandTest, files_in

DYNAMIC = "SET spark.sql.sources.partitionOverwriteMode=dynamic"


class Writing(CommandTest):
    def setUp(self):
        super().setUp()
        self.sql = self.start()

    def test_each_format_takes_each_statement(self):
        for source in ["parquet", "csv", "json", "avro"]:
            with self.subTest(source):
                sql = self.sql
                sql(f"CREATE TABLE t USING {source} LOCATION '{source}' AS SELECT 1 a, 'x' b")
                sql("INSERT INTO t VALUES (2, 'y')", "INSERT INTO t BY NAME SELECT 'z' b, 3 a")
                self.assert_rows(sql, "FROM t", "1|x", "2|y", "3|z")
                sql("INSERT OVERWRITE t SELECT a * 10, b FROM t WHERE a > 1")
                self.assert_rows(sql, "FROM t", "20|y", "30|z")
                self.assert_rows(sql, "TRUNCATE TABLE t")
                self.assert_rows(sql, "FROM t")
                sql("DROP TABLE t")

    def test_only_replace_overwrites_and_drop_leaves_the_files(self):
        sql = self.sql
        sql("CREATE TABLE t USING parquet LOCATION 'out' AS SELECT 1 a", "DROP TABLE t")
        self.assert_fails(sql, "CREATE TABLE t LOCATION 'out' AS SELECT 2 a", "PATH_ALREADY_EXISTS")
        self.assert_rows(sql, "SHOW TABLES")
        self.assert_rows(sql, "FROM parquet.`out`", "1")
        sql("CREATE OR REPLACE TABLE t LOCATION 'out' AS SELECT 'new' b")
        self.assert_rows(sql, "SELECT b FROM t", "new")

    def test_columns_are_checked_and_a_failure_changes_nothing(self):
        sql = self.sql
        sql(
            "CREATE TABLE t (a INT NOT NULL, b CHAR(3) DEFAULT 'x', c VARCHAR(2)) LOCATION 'new'",
            "INSERT INTO t (a) VALUES (1)",
        )
        before = files_in(self.folder)
        self.assert_fails(sql, "INSERT OVERWRITE t (b) VALUES ('y')", "NOT_NULL_ASSERT_VIOLATION")
        self.assert_fails(sql, "INSERT INTO t VALUES (2, 'y', 'long')", "EXCEED_LIMIT_LENGTH")
        self.assertEqual(files_in(self.folder), before)
        self.assert_rows(sql, "FROM t WHERE b = 'x'", "1|x  |NULL")

    def test_partitions_act_alike_in_memory_and_in_files(self):
        for location in ["", "LOCATION 'out'"]:
            with self.subTest(location):
                sql = self.start()
                sql(
                    f"CREATE TABLE t (p STRING, q INT, a INT) PARTITIONED BY (p, q) {location}",
                    "INSERT INTO t VALUES (1, 'x', 1), (2, 'x', 2), (3, 'y', 1), (4, NULL, 2)",
                    "INSERT OVERWRITE t PARTITION (p = 'x', q = 2) VALUES (5)",
                )
                self.assert_rows(sql, "SELECT a FROM t", "1", "5", "3", "4")
                sql("INSERT OVERWRITE t PARTITION (p, q = 1) VALUES (6, 'y')")
                self.assert_rows(sql, "SELECT a FROM t", "5", "6", "4")
                sql(DYNAMIC, "INSERT OVERWRITE t VALUES (7, NULL, 2), (8, 'x', 3)")
                self.assert_rows(sql, "FROM t", "5|x|2", "6|y|1", "7|NULL|2", "8|x|3")
                sql("INSERT OVERWRITE t PARTITION (p = 'x', q) SELECT 0, 0 WHERE false")
                sql("INSERT OVERWRITE t PARTITION (p = 'y', q = 1) SELECT 0 WHERE false")
                sql("TRUNCATE TABLE t PARTITION (q = 2)")
                self.assert_rows(sql, "SHOW PARTITIONS t", "p=x/q=3")
                self.assertEqual(sql("TRUNCATE TABLE t", "FROM t"), [])

    def test_rerunning_a_day_leaves_the_other_days_bytes(self):
        self.sql(
            "CREATE TABLE t PARTITIONED BY (day) LOCATION 'out' AS "
            "SELECT id % 2 day, id FROM range(4)"
        )
        before = files_in(self.folder / "out/day=0")
        self.sql(DYNAMIC, "INSERT OVERWRITE t VALUES (9, 1)")
        self.assertEqual(files_in(self.folder / "out/day=0"), before)
        self.assert_rows(self.sql, "FROM t", "0|0", "2|0", "9|1")

    def test_partition_columns_are_found_in_the_folders(self):
        sql = self.sql
        sql(
            "CREATE TABLE t PARTITIONED BY (p) LOCATION 'out' AS SELECT 1 a, 2 p",
            "CREATE TEMPORARY VIEW v USING parquet OPTIONS (path 'out')",
            "INSERT INTO v VALUES (3, 4)",
            "CREATE TABLE u (p INT, a INT) LOCATION 'out'",
            "INSERT OVERWRITE u PARTITION (p = 2) VALUES (5)",
            "MSCK REPAIR TABLE t",
        )
        self.assert_rows(sql, "FROM t", "5|2", "3|4")
        self.assert_fails(
            sql, "CREATE TABLE w (p INT, a INT) PARTITIONED BY (a) LOCATION 'out'", "partitioned by"
        )

    def test_a_table_over_a_glob_takes_no_rows(self):
        sql = self.sql
        sql("CREATE TABLE u LOCATION 'out[1]' AS SELECT 1 a", "INSERT INTO u VALUES (2)")
        sql("CREATE TABLE t LOCATION 'out*/*.parquet'")
        for change in ["INSERT INTO t SELECT 3", "INSERT OVERWRITE t SELECT 3", "TRUNCATE TABLE t"]:
            self.assert_fails(sql, change, "is a pattern")
        self.assert_rows(sql, "FROM t", "1", "2")

    def test_partitions_are_shown_as_their_folders(self):
        self.sql("CREATE TABLE t PARTITIONED BY (k) AS VALUES (1, 'a/b=c:%'), (2, '') v(a, k)")
        self.assert_rows(
            self.sql, "SHOW PARTITIONS t", "k=a%2Fb%3Dc%3A%25", "k=__HIVE_DEFAULT_PARTITION__"
        )

    def test_a_sorted_query_is_written_in_order(self):
        self.sql(
            "CREATE TABLE t USING csv LOCATION 'out' AS "
            "SELECT id * 2 a FROM range(100000) ORDER BY id DESC"
        )
        files = sorted((self.folder / "out").glob("part-*"))
        rows = [int(line) for file in files for line in file.read_text().split()]
        self.assertEqual(rows, list(range(199998, -1, -2)))

    def test_a_directory_is_overwritten(self):
        self.sql(
            "INSERT OVERWRITE DIRECTORY 'out' USING csv SELECT 0",
            "WITH w AS (SELECT 1 a) INSERT OVERWRITE LOCAL DIRECTORY USING csv "
            "OPTIONS (path 'out', header true) FROM w",
        )
        self.assertEqual([f.read_text() for f in self.folder.glob("out/part-*")], ["a\n1\n"])
        self.assert_fails(self.sql, "INSERT OVERWRITE DIRECTORY 'x' USING jdbc SELECT 1", "files")

    def test_the_default_source_is_a_setting(self):
        self.sql("SET spark.sql.sources.default=json", "CREATE TABLE t LOCATION 'out' SELECT 1 a")
        self.assert_rows(self.sql, "FROM json.`out`", "1")
        self.assert_fails(self.sql, "CREATE TABLE u (a INT) USING jsno", "DATA_SOURCE_NOT_FOUND")

    def test_merging_schemas_is_a_setting(self):
        for name in "ab":
            self.sql(f"INSERT OVERWRITE DIRECTORY 'out/p={name}' USING parquet SELECT 1 {name}")
        self.assert_rows(self.sql, "FROM parquet.`out`", "1|NULL|a", "NULL|1|b")
        self.sql("SET spark.sql.parquet.mergeSchema=false")
        self.assert_fails(self.sql, "FROM parquet.`out`", "mergeSchema")

    def test_a_write_drops_the_caches_of_its_path_and_no_others(self):
        self.sql("INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT 1 a")
        sql = self.start("--table", "given=out")
        sql(
            "CREATE TABLE t LOCATION './out/'",
            "CACHE TABLE direct AS SELECT a, uuid() u FROM parquet.`out`",
            "CACHE TABLE above AS FROM t",
            "CACHE TABLE t",
            "CACHE TABLE given",
        )
        cached = sql("FROM direct")
        sql("INSERT OVERWRITE DIRECTORY 'out2' USING parquet SELECT 2 a")
        self.assertEqual(sql("FROM direct"), cached)
        sql(f"INSERT OVERWRITE DIRECTORY '{self.folder}/out' USING parquet SELECT 3 a")
        for name in ["direct", "above", "t", "given"]:
            self.assert_rows(sql, f"SELECT a FROM {name}", "3")

        for value, refresh in enumerate(["REFRESH TABLE t", "REFRESH 'out'"]):
            sql("CACHE TABLE t")
            self.sql(f"INSERT OVERWRITE DIRECTORY 'out' USING parquet SELECT {value} a")
            self.assertEqual(sql(refresh, "FROM t"), [str(value)])

    def test_a_database_is_written(self):
        options = f"OPTIONS (url 'jdbc:sqlite:{self.folder}/db', dbtable 'people')"
        self.sql(
            f"CREATE TABLE t USING jdbc {options} AS SELECT 1 id, 'a' name",
            f"CREATE TEMPORARY VIEW v USING jdbc {options}",
            "CACHE TABLE t",
            "INSERT INTO v (name, id) VALUES ('b', 2)",
        )
        self.assert_rows(self.sql, "FROM t", "1|a", "2|b")
        self.sql("INSERT OVERWRITE t FROM t WHERE id = 2", "DROP TABLE t")
        with closing(sqlite3.connect(self.folder / "db")) as database:
            self.assertEqual(database.execute("SELECT * FROM people").fetchall(), [(2, "b")])

    def test_secrets_are_not_shown(self):
        script = """
            SET my.store.password=hunter2; SET;
            CREATE TABLE t (a INT) USING csv OPTIONS (password 'hunter2', url 'x://me:hunter2@y');
            DESCRIBE EXTENDED t; SHOW CREATE TABLE t; EXPLAIN EXTENDED FROM t;
            CREATE TEMPORARY VIEW v USING nothing OPTIONS ('password' = "hunter2");
            CREATE TABLE u USING nothing OPTIONS (url 'x:y?user=me&password=hunter2') oops;
            /* Bob's /* own */ view */ CREATE TABLE u OPTIONS (password 'hunter2') oops;
            CREATE TABLE u OPTIONS (a 1, -- Bob's login (new)
              password 'hunter2') oops;
            CREATE TABLE u OPTIONS (a 1 /* , password 'hunter2' */) oops;
            CREATE TABLE u OPTIONS (a r'\\', user upper('me'), password 'hunter2');
            CREATE TABLE u USING jdbc (url 'jdbc:x:y', password 'hunter2');
            CREATE TABLE u TBLPROPERTIES ('password' = 'hunter2') oops;
            CREATE TABLE u OPTIONS (url 'jdbc:oracle:thin:me/hunter2@db') oops;
            EXECUTE IMMEDIATE "CREATE TABLE u OPTIONS (password 'hunter2')" oops;
            FROM jdbc.`jdbc:x:y?password=hunter2`;
            CREATE TABLE u OPTIONS (a 'tokens') AS SELECT token, 'shown' FROM;
            CREATE TABLE u OPTIONS (user 'me, password 'hunter2');
        """
        run = subprocess.run(
            [GRAFT, "sql", "--keep-going", "-e", script],
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(run.stdout.count("(redacted)"), 6)
        self.assertIn("""'password' = "*******")""", run.stderr)
        self.assertIn("SELECT token, 'shown' FROM", run.stderr)
        self.assertNotIn("hunter2", run.stdout + run.stderr)
