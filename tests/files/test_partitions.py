import pyarrow as pa
import pyarrow.parquet as pq
from harness import NULL_FOLDER, FilesTest, view


class Partitions(FilesTest):
    def test_a_type_is_inferred_only_if_it_loses_nothing(self):
        cases = [
            ("int", ["1", "-20", NULL_FOLDER]),
            ("bigint", ["1", "3000000000"]),
            ("decimal(20,0)", ["1", "12345678901234567890"]),
            ("double", ["1.5", "1.0E10", "NaN"]),
            ("decimal(4,2)", ["1.50", "10.25"]),
            ("date", ["2024-01-31"]),
            ("timestamp", ["2024-01-31 10%3A00%3A00"]),
            ("string", ["007", "10"]),
            ("string", ["1.1", "1.10"]),
            ("string", ["1e3"]),
            ("string", ["2024-01"]),
            ("string", ["true"]),
            ("string", ["1", ""]),
            ("string", [NULL_FOLDER]),
        ]
        for number, (kind, texts) in enumerate(cases):
            self.put_rows(*(f"{number}/k={text}/a.json" for text in texts))
            self.assertEqual(self.sql.columns(view(number)), f"n bigint, k {kind}", texts)
            shown = [text.replace("%3A", ":").replace(NULL_FOLDER, "NULL") for text in texts]
            self.assertEqual(self.sql.rows("SELECT k FROM t ORDER BY n"), shown)

    def test_escapes(self):
        self.put_rows("t/a%3Db=x%2Fy/f.json", "t/a%3Db=100%/f.json", "t/a%3Db=%C3%A9=/f.json")
        self.assertEqual(self.read("t"), ["0|x/y", "1|100%", "2|é="])
        self.assertEqual(self.sql.columns(), "n bigint, a=b string")

    def test_declared_types(self):
        self.put_rows("t/month=01/a.json", "t/MONTH=12/a.json")
        self.assertEqual(self.read("t", columns="(Month TINYINT, n INT)"), ["0|1", "1|12"])
        self.assertEqual(self.sql.columns(), "n int, Month tinyint")
        self.assertEqual(self.read("t", columns="(n INT)"), ["0|01", "1|12"])
        self.assertEqual(self.read("t", columns="(month INT)"), ["1", "12"])
        self.refused(view("t", columns="(n INT, month BOOLEAN)"), "INVALID_PARTITION_VALUE", "=")

    def test_a_later_folder_must_fit(self):
        self.put_rows("t/k=1/a.json")
        self.assertEqual(self.read("t"), ["0|1"])
        self.put_rows("t/k=007/a.json")
        self.refused("SELECT * FROM t", "INVALID_PARTITION_VALUE", "007", "INT")
        self.put_rows("t/a.json")
        self.refused("SELECT n FROM t WHERE k = 1", "CONFLICTING_PARTITION_COLUMN_NAMES")

    def test_conflicts(self):
        for number, other in enumerate(["b=1/f.json", "a=2/b=1/f.json", "f.json"]):
            self.put_rows(f"{number}/a=1/f.json", f"{number}/{other}")
            self.refused(view(number), "CONFLICTING_PARTITION_COLUMN_NAMES", "a=1/f.json", other)
        self.put_rows("twice/a=1/A=2/f.json")
        self.refused(view("twice"), "COLUMN_ALREADY_EXISTS")

    def test_the_folder_wins_over_a_data_column(self):
        (self.folder / "t/day=1").mkdir(parents=True)
        rows = pa.table({"DAY": ["x", "y"], "n": [5, 6], "s": [{"a": 1, "b": 2}, {"a": 3, "b": 4}]})
        pq.write_table(rows, self.folder / "t/day=1/a.parquet")
        columns = self.sql.columns(view("t", using="parquet"))
        self.assertEqual(columns, "n bigint, s struct<a:bigint,b:bigint>, day int")
        self.assertEqual(self.sql.rows("SELECT day, s.b FROM t WHERE n > 5 AND day = 1"), ["1|4"])

    def test_base_path(self):
        self.put_rows("t/y=1/m=1/a.json", "t/y=2/m=1/a.json", "t/y=2/m=2/a.json")
        self.assertEqual(self.read("t/y=2"), ["1|1", "2|2"])
        self.assertEqual(self.read("t/y=2", "basePath 't/'"), ["1|2|1", "2|2|2"])
        self.assertEqual(self.read("t/*/m=1/a.json", "basePath 't'"), ["0|1|1", "1|2|1"])
        self.refused(view("t/y=2", "basePath 't/y=1'"), "INVALID_OPTIONS", "basePath")

    def test_pruned_folders_are_not_even_listed(self):
        self.put_rows("t/y=1/m=01/a.json", "t/y=2/m=01/a.json", "t/y=2/m=02/a.json")
        self.sql.run(view("t"))
        (self.folder / "t/y=1/broken").symlink_to("gone")
        (self.folder / "t/y=2/m=01/broken").symlink_to("gone")
        self.refused("SELECT * FROM t", "FAILED_READ_FILE")
        for condition in [
            "y = 2 AND m = '02'",
            "y > 1 AND m = 2",
            "y * 10 = 20 AND reverse(m) LIKE '2%'",
            "y IN (2, 3) AND concat(y, m) = '202' AND n > 0",
        ]:
            self.assertEqual(self.sql.rows(f"SELECT n FROM t WHERE {condition}"), ["2"], condition)
        self.assertEqual(self.sql.rows("SELECT count(*) FROM t WHERE y = 3"), ["0"])

    def test_filters_agree_with_a_full_scan(self):
        values = ["1", "2", "x", NULL_FOLDER]
        self.put_rows(*(f"t/a={a}/b={b}/f.json" for a in [0, 1, NULL_FOLDER] for b in values))
        self.sql.run(view("t"), "CREATE TABLE whole AS SELECT * FROM t")
        for condition in [
            "a IS NULL",
            "a <> 1",
            "NOT a <=> 1 AND b IS NOT NULL",
            "a = 1 OR b = 'x'",
            "a = 1 OR n = 2",
            "coalesce(a, 1) = 1 AND n % 2 = 0",
            "a <> 0 AND 1 / a = 1",
            "b <> 'x' AND b = 2",
        ]:
            query = f"SELECT b, n, a FROM {{}} WHERE {condition} ORDER BY n"
            expected = self.sql.rows(query.format("whole"))
            self.assertTrue(expected)
            self.assertEqual(self.sql.rows(query.format("t")), expected, condition)
        self.refused("SELECT * FROM t WHERE b = 2", "CAST_INVALID_INPUT")

    def test_partitions_may_arrive_after_the_view(self):
        (self.folder / "t").mkdir()
        self.assertEqual(self.read("t", columns="(day INT, n INT)"), [])
        self.put_rows("t/day=5/a.json", "t/day=6/a.json")
        self.assertEqual(self.sql.rows("SELECT * FROM t WHERE day = 6 AND n < 9"), ["6|1"])
