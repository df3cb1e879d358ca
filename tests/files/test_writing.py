import json
import os
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from harness import NULL_FOLDER, FilesTest, overwrite, table, view

DYNAMIC = "SET spark.sql.sources.partitionOverwriteMode=dynamic"


class Layout(FilesTest):
    def test_parts_are_in_row_order(self):
        query = "OPTIONS (maxRecordsPerFile 3000) SELECT id FROM range(20000) ORDER BY id DESC"
        self.sql.run(overwrite("new/t/", query))
        marker, *parts = self.names("new/t")
        self.assertEqual(marker, "_SUCCESS")
        files = [(self.folder / "new/t" / part).read_text().splitlines() for part in parts]
        self.assertEqual(max(map(len, files)), 3000)
        ids = [json.loads(line)["id"] for file in files for line in file]
        self.assertEqual(ids, list(range(19999, -1, -1)))
        self.assertEqual(self.names("new"), ["t"])

    def test_no_rows_keep_the_columns(self):
        self.sql.run(overwrite("flat", "SELECT id FROM range(0)", using="parquet"))
        (file,) = self.folder.glob("flat/part-*")
        self.assertEqual(pq.read_schema(file).names, ["id"])
        self.sql.run(table("t", using="parquet", name="w"), "INSERT INTO w VALUES (1, 1)")
        self.sql.run("INSERT OVERWRITE w SELECT * FROM w WHERE false")
        self.assertEqual(self.sql.columns(view("t", using="parquet")), "n int, day string")
        self.assertEqual(self.sql.rows("SELECT * FROM t"), [])

    def test_every_string_comes_back(self):
        texts = [None, "", " ", "007", NULL_FOLDER, "../../up", "a=b%20", "é\n*", "x._COPYING_"]
        cells = ["NULL" if text is None else f"'{text}'" for text in texts]
        rows = ", ".join(f"({n}, {a}, {cells[n - 1]})" for n, a in enumerate(cells))
        self.sql.run(table("t", "n INT, _a STRING, b STRING", "_a, b", name="w"))
        self.sql.run(f"INSERT INTO w VALUES {rows}", view("t"))
        expected = [[text, texts[n - 1]] for n, text in enumerate(texts)]
        self.assertEqual(self.sql.run("SELECT _a, b FROM t ORDER BY n")["rows"], expected)
        self.assertEqual(self.sql.rows("SELECT n FROM t WHERE _a = ''"), ["1"])
        self.assertEqual(self.sql.rows("SELECT n FROM t WHERE _a IS NULL"), ["0"])
        self.assertIn("_a=..%2F..%2Fup", self.names("t"))
        self.assertEqual(self.names(), ["t"])

    def test_other_types_come_back(self):
        self.sql.run("SET TIME ZONE 'Europe/Paris'")
        cases = {
            "BOOLEAN": "true",
            "DOUBLE": "1e-7, double('NaN')",
            "DECIMAL(5,2)": "1.50",
            "BINARY": "X'00FF2F'",
            "TIMESTAMP": "timestamp '2024-10-27 00:30:00Z', timestamp '2024-10-27 01:30:00Z'",
            "TIMESTAMP_NTZ": "timestamp_ntz '2024-01-01 01:02:03.5'",
            "INTERVAL DAY": "INTERVAL '3' DAY",
        }
        for n, (kind, values) in enumerate(cases.items()):
            query = f"SELECT 1, CAST(k AS {kind}) FROM explode(array({values})) v(k)"
            self.sql.run(table(n, f"n INT, k {kind}", "k", name=f"w{n}"))
            self.sql.run(f"INSERT INTO w{n} {query}")
            self.assertEqual(self.sql.rows(f"{query} EXCEPT ALL SELECT * FROM w{n}"), [], kind)

    def test_bad_partition_columns(self):
        create = "CREATE TABLE w USING json OPTIONS (path 't') PARTITIONED BY (k) AS SELECT "
        self.refused(create + "1 k", "ALL_PARTITION_COLUMNS_NOT_ALLOWED")
        self.refused(create + "1 n, array(1) k", "INVALID_PARTITION_COLUMN_DATA_TYPE")
        self.refused(create + "1 n, repeat('x', 300) k", "TASK_WRITE_FAILED", "too long")
        self.assertEqual(self.names(), [])

    def test_ten_thousand_partitions_with_few_descriptors(self):
        # Some disks take a minute to delete so many folders.
        folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm"))) / "t"
        self.sql = self.session("--threads", "2")
        self.sql.run(table(folder), "INSERT INTO t SELECT id, id % 10000 FROM range(50000)")
        self.assertLessEqual(len(list(folder.glob("day=*/part-*"))), 10_008)
        query = "SELECT count(*), count(DISTINCT day), count_if(n % 10000 = day) FROM t"
        self.assertEqual(self.sql.rows(query), ["50000|10000|50000"])

    def test_waiting_rows_spill_and_keep_their_order(self):
        session = self.session("--threads", "1", "--memory-limit", "60M")
        columns = "n INT, s STRUCT<text: STRING, list: ARRAY<INT>>, day INT"
        rows = "SELECT id, (repeat('x', 1000), array(id, NULL)), id % 40 FROM range(80000)"
        session.run(table("t", columns, using="parquet"), f"INSERT INTO t {rows}")
        (file,) = (self.folder / "t/day=39").iterdir()
        written = pq.ParquetFile(file).read().to_pydict()
        self.assertEqual(written["n"], list(range(39, 80000, 40)))
        self.assertEqual(written["s"][-1], {"text": "x" * 1000, "list": [79999, None]})


class Modes(FilesTest):
    def setUp(self):
        super().setUp()
        self.sql.run(table("t", "n INT, y INT, m STRING", "y, m"))
        self.sql.run("INSERT INTO t VALUES (1, 1, 'a'), (2, 1, ''), (3, 1, NULL), (4, 2, 'a')")

    def numbers(self, *statements):
        return "".join(self.sql.rows(*statements, "SELECT n FROM t ORDER BY n"))

    def test_append_touches_nothing(self):
        self.put("t/_notes/readme", "kept")
        for rows in ["(5, 1, 'a')", "(6, 3, 'a')", "(7, 1, 'b'), (8, 2, 'a')"]:
            before = self.state("t")
            self.sql.run(f"INSERT INTO t VALUES {rows}")
            self.assertLess(before.items(), self.state("t").items())
        self.assertEqual(self.numbers(), "12345678")

    def test_static_overwrite(self):
        self.assertEqual(self.numbers("INSERT OVERWRITE t PARTITION (y = 1) VALUES (5, 'z')"), "45")
        self.assertEqual(self.names("t/y=1"), ["m=z"])
        nothing = "INSERT OVERWRITE t PARTITION (y = 1) SELECT 1, 'a' WHERE false"
        self.assertEqual(self.numbers(nothing), "4")
        self.assertEqual(self.names("t"), ["_SUCCESS", "y=2"])
        self.assertEqual(self.numbers("INSERT OVERWRITE t VALUES (6, 9, 'a')"), "6")

    def test_dynamic_overwrite_leaves_the_other_partitions_alone(self):
        kept = self.state(f"t/y=1/m={NULL_FOLDER}")
        rows = "INSERT OVERWRITE t VALUES (5, 1, 'a'), (6, 2, 'a')"
        self.assertEqual(self.numbers(DYNAMIC, rows), "2356")
        self.assertEqual(self.state(f"t/y=1/m={NULL_FOLDER}"), kept)
        self.assertEqual(self.numbers("INSERT OVERWRITE t VALUES (7, 1, '')"), "3567")
        self.assertEqual(self.numbers("INSERT OVERWRITE t SELECT * FROM t WHERE false"), "3567")

    def test_a_partition_is_known_by_its_value(self):
        (self.folder / "t/y=2").rename(self.folder / "t/Y=02")
        self.assertEqual(self.numbers(DYNAMIC, "INSERT OVERWRITE t VALUES (5, 2, 'a')"), "1235")
        self.assertEqual(self.names("t"), ["_SUCCESS", "y=1", "y=2"])

    def test_a_query_may_read_what_it_replaces(self):
        self.assertEqual(self.numbers("INSERT OVERWRITE t SELECT n + 1, y, m FROM t"), "2345")

    def test_the_default_refuses(self):
        before = self.state()
        create = "CREATE TABLE w USING json OPTIONS (path 't') AS SELECT 1 n"
        self.refused(create, "", "already")
        self.assertEqual(self.state(), before)

    def test_a_pattern_is_not_written_to(self):
        self.put_rows("logs/a.json")
        self.sql.run(view("logs/*.json"))
        self.refused("INSERT INTO t VALUES (1)", "INVALID_PATH", "pattern", "a.json")
        self.assertEqual(self.names("logs"), ["a.json"])
        self.sql.run(overwrite("new[1]"), overwrite("new[1]", "SELECT 2 n"))
        self.assertEqual(self.read("new[1]"), ["2"])

    def test_an_append_must_match(self):
        (self.folder / "u").mkdir()
        self.sql.run(table("u", name="by_day"), table("u", using="csv", name="as_csv"))
        self.sql.run(table("u", by="n", name="by_n"))
        self.sql.run("INSERT INTO by_day VALUES (1, 1)")
        before = self.state()
        self.refused("INSERT INTO as_csv VALUES (1, 1)", "UNSUPPORTED_INSERT", "not a csv file")
        self.refused("INSERT INTO by_n VALUES (1, 1)", "UNSUPPORTED_INSERT", "(day)", "(n)")
        self.assertEqual(self.state(), before)

    def test_folders_stay_private(self):
        os.chmod(self.folder / "t", 0o750)
        os.chmod(self.folder / "t/y=1", 0o700)
        for verb in ["INTO", "OVERWRITE"]:
            self.sql.run(f"INSERT {verb} t VALUES (5, 1, 'a'), (6, 2, 'a')")
            modes = [(self.folder / name).stat().st_mode & 0o777 for name in ["t", "t/y=1"]]
            self.assertEqual(modes, [0o750, 0o700])

    def test_a_linked_partition_stays_linked(self):
        (self.folder / "t/y=2").rename(self.folder / "cold")
        (self.folder / "t/y=2").symlink_to("../cold")
        self.assertEqual(self.numbers("INSERT INTO t VALUES (5, 1, 'a'), (6, 3, 'a')"), "123456")
        self.assertTrue((self.folder / "t/y=2").is_symlink())
        cold = self.state("cold")
        self.assertEqual(self.numbers("INSERT OVERWRITE t VALUES (7, 2, 'a')"), "7")
        self.assertEqual(self.state("cold"), cold)


class Targets(FilesTest):
    def test_a_link_is_followed(self):
        self.sql.run(overwrite("real"))
        (self.folder / "t").symlink_to("real")
        self.sql.run(overwrite("t/", "SELECT 2 n"))
        self.assertTrue((self.folder / "t").is_symlink())
        self.assertEqual(self.read("real"), ["2"])

    def test_a_file_or_another_format_can_be_replaced(self):
        self.put_rows("t")
        self.sql.run(overwrite("t", using="parquet"), overwrite("t", "SELECT 2 n"))
        self.assertEqual(self.read("t"), ["2"])

    def test_what_is_no_table_is_not_wiped(self):
        for number, name in enumerate(["thesis.tex", "Photos/a.json", ".git/HEAD", "k=1/.bashrc"]):
            self.put_rows(f"{number}/a.json", f"{number}/{name}")
            before = self.state()
            self.refused(overwrite(number), "UNSUPPORTED_OVERWRITE", name.split("/")[0])
            self.assertEqual(self.state(), before)

    def test_the_current_folder_is_not_replaced(self):
        self.refused(overwrite("."), "TASK_WRITE_FAILED", "current folder")
        self.assertEqual(self.names(), [])
