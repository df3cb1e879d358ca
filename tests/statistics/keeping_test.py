"""What becomes of ANALYZE TABLE's figures, in a warehouse and over files that change."""

import stat

from command import CommandTest, files_in

ANALYZE = "ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS"


class KeepingTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.graft = self.open()
        self.saved = self.warehouse / "default.db/t/statistics/table.json"
        self.csv = self.folder / "people.csv"
        self.csv.write_text("1,Ada\n2,Grace\n")
        self.over_csv = f"t (a INT, s STRING) USING csv OPTIONS (path '{self.csv}')"

    def create(self):
        self.graft("CREATE TABLE t AS FROM VALUES (1, 'Ada'), (2, 'Grace') v(a, s)")

    def is_stored(self, text):
        return any(text in content for content in files_in(self.warehouse).values())

    def test_other_processes_see_them(self):
        self.create()
        running = self.open()
        self.assertIn("max|NULL", running("FROM t", "DESCRIBE EXTENDED t a"))
        self.graft(ANALYZE, "ALTER TABLE t RENAME TO u")
        size = sum(path.stat().st_size for path in self.warehouse.rglob("*.parquet"))
        for graft in (self.graft, running, self.open()):
            self.assertIn("max|2", graft("DESCRIBE EXTENDED u a"))
            self.assertIn(f"Statistics|{size} bytes, 2 rows|", graft("DESCRIBE EXTENDED u"))

    def test_a_write_drops_them(self):
        self.create()
        for write in ("INSERT INTO t VALUES (3, 'Edsger')", "TRUNCATE TABLE t"):
            self.graft(ANALYZE)
            self.assertIn(b"Grace", self.saved.read_bytes())
            self.assertIn("max|NULL", self.graft(write, "DESCRIBE EXTENDED t a"))
            self.assertFalse(self.saved.exists())
        self.assertFalse(self.is_stored(b"Grace"))

    def test_an_append_that_fails_keeps_them(self):
        self.create()
        self.graft(ANALYZE)
        self.assert_fails(self.graft, "INSERT INTO t SELECT 1 DIV (a - 1), s FROM t", "ZERO")
        self.assertIn("max|2", self.open()("DESCRIBE EXTENDED t a"))

    def test_the_sample_is_as_closed_as_the_rows(self):
        self.create()
        (self.warehouse / "default.db/t/data").chmod(0o700)
        self.graft(ANALYZE, ANALYZE)
        self.assertEqual(stat.S_IMODE(self.saved.parent.stat().st_mode), 0o700)

    def test_no_text_of_an_external_table_is_stored(self):
        self.graft(f"CREATE TABLE {self.over_csv}", ANALYZE)
        self.assertFalse(self.is_stored(b"Grace"))
        self.csv.unlink()
        self.assertIn("distinct_count|2", self.open()("DESCRIBE EXTENDED t s"))

    def test_stale_ones_change_no_answer(self):
        self.graft(f"CREATE TABLE {self.over_csv}", ANALYZE)
        self.csv.write_text("900,Ada\n900,\n,Ada\n")
        graft = self.open()
        self.assertIn("max|2", graft("DESCRIBE EXTENDED t a"))
        self.assert_rows(graft, "SELECT count(*), max(a), count(DISTINCT a) FROM t", "3|900|1")
        self.assert_rows(graft, "SELECT count(*) FROM t x JOIN t y USING (a) WHERE a > 2", "4")
        self.assert_rows(graft, "SELECT s FROM t WHERE a IS NULL", "Ada")
        self.assertIn("max|900", graft(ANALYZE, "DESCRIBE EXTENDED t a"))

    def test_a_damaged_file_is_ignored(self):
        self.create()
        self.graft(ANALYZE)
        whole = self.saved.read_text()
        for text in ("", whole[: len(whole) // 2], whole.replace('"int"', '"string"'), "[]"):
            self.saved.write_text(text)
            self.assert_rows(self.open(), "SELECT s FROM t JOIN range(2) ON a = id", "Ada")

    def test_a_view_over_files(self):
        self.graft(f"CREATE TEMPORARY VIEW {self.over_csv}", ANALYZE)
        self.assertIn("max_col_len|5", self.graft("DESCRIBE EXTENDED t s"))
        self.assertIn("rowCount=2)", self.graft("EXPLAIN COST FROM t")[0])
        self.assertFalse(self.saved.exists())

    def test_one_missing_table_does_not_stop_the_others(self):
        self.graft(f"CREATE TABLE {self.over_csv}", "CREATE TABLE u AS SELECT 1 a")
        self.csv.unlink()
        self.assert_fails(self.open(), "ANALYZE TABLES COMPUTE STATISTICS", "Cannot analyze `t`")
        self.assertIn("1 rows", "".join(self.graft("DESCRIBE EXTENDED u")))

    def test_all_tables_can_be_analyzed_again(self):
        self.create()
        again = "ANALYZE TABLES COMPUTE STATISTICS"
        self.graft("CREATE TABLE u AS SELECT 1 a", again, again)
        self.assertIn("2 rows", "".join(self.open()("DESCRIBE EXTENDED t")))
        self.assertIn("1 rows", "".join(self.open()("DESCRIBE EXTENDED u")))
