"""Files, the cache, the warehouse and saved plans."""

import subprocess

import pyarrow.parquet as pq
from command import GRAFT
from typed import PLUGIN, TypedTest

ROWS = """SELECT point(id, 2) AS p, array(fraction(1, 2), NULL) AS fs, depth(int(id)) AS d,
  CAST(fraction(2, 4) AS UNION<Small: INT, fraction>) AS u FROM range(1, 2)"""
PRINTED = '{"x":1.0,"y":2.0}|["1/2",null]|1 cm|2/4'
TYPES = "SELECT typeof(p), typeof(fs), typeof(d), typeof(u) FROM t"
NAMES = "point|array<fraction>|depth|union<Small:int,fraction>"


class StorageTest(TypedTest):
    def assert_kept(self, graft):
        self.assert_rows(graft, "SELECT p, fs, d, u FROM t", PRINTED)
        self.assert_rows(graft, TYPES, NAMES)

    def test_parquet(self):
        self.graft(f"CREATE TABLE w USING parquet LOCATION 'out' AS {ROWS}")
        view = "CREATE TEMP VIEW t USING parquet OPTIONS (path 'out')"
        reader = self.typed()
        reader(view)
        self.assert_kept(reader)
        (file,) = (self.folder / "out").glob("*.parquet")
        self.assertEqual(pq.ParquetFile(file).read()["p"].to_pylist(), [{"x": 1, "y": 2}])

        without_plugin = self.start()
        without_plugin(view)
        self.assert_rows(without_plugin, "SELECT d, p.x, p = p FROM t", "1|1.0|true")
        for query in ["SELECT max(d) FROM t", "SELECT sort_array(fs) FROM t", "FROM t ORDER BY u"]:
            self.assert_fails(without_plugin, query, "USER_TYPE_NOT_LOADED")

    def test_cache(self):
        self.graft(f"CACHE TABLE t AS {ROWS}")
        self.assert_kept(self.graft)

    def test_warehouse(self):
        self.typed("--warehouse", self.warehouse)(f"CREATE TABLE t PARTITIONED BY (d) AS {ROWS}")
        self.assert_kept(self.typed("--warehouse", self.warehouse))
        self.assert_fails(self.open(), "FROM t", "no type named `POINT`")

    def test_other_files_hold_the_storage(self):
        for name in ["csv", "json", "avro"]:
            with self.subTest(name):
                self.graft(
                    f"CREATE TABLE {name} (d depth, w word) USING {name} LOCATION '{name}'",
                    f"INSERT INTO {name} VALUES (depth(5), 'Ant')",
                )
                self.assert_rows(self.graft, f"FROM {name} WHERE w = 'ANT'", "5 cm|Ant")
        self.assert_values({"""from_json('{"p":{"x":1,"y":2}}', 'p point').p.y""": "2.0"})

    def test_saved_plans(self):
        query = "SELECT max(CAST(concat(id, '/9') AS fraction)) AS f FROM range(5)"
        plan = self.folder / "plan.json"
        run = [GRAFT, "sql", "--format", "jsonl", "--plan", plan]
        for phase in ["parsed", "analyzed", "physical"]:
            save = [GRAFT, "explain", *PLUGIN, "--format", "json", "--phase", phase, "-e", query]
            plan.write_bytes(subprocess.check_output(save))
            self.assertEqual(subprocess.check_output(run + PLUGIN, text=True), '{"f":"4/9"}\n')
            self.assertEqual(subprocess.run(run, capture_output=True, check=False).returncode, 1)
