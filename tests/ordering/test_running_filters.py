"""What joins and top-N sorts learn reaches the scans, and changes no answer."""

import re
import sqlite3
import tempfile
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from harness import answers

ROWS = 100_000
WORDS = ["quick", "brown", "foxes", "sleep", "under", "green", "trees"]


def note(row):
    return " ".join(WORDS[row // 7**place % 7] for place in range(6))


class RunningFilters(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        ids = range(ROWS)
        table = pa.table(
            {
                "id": pa.array(ids, pa.int32()),
                "mixed": [row * 7919 % ROWS for row in ids],
                "day": [row // 400 for row in ids],
                "note": [note(row) for row in ids],
            }
        )
        cls.file = cls.folder / "t.parquet"
        pq.write_table(table, cls.file, row_group_size=10_000)
        for day in range(ROWS // 400):
            folder = cls.folder / "days" / f"day={day}"
            folder.mkdir(parents=True)
            pq.write_table(table.select(["id"]).slice(400 * day, 400), folder / "part.parquet")

    def scan_of(self, query, expected, *set_up, table=None):
        """Checks the answer, and gives the line of EXPLAIN ANALYZE for the scan of t."""
        statements = [*set_up, query, f"EXPLAIN ANALYZE {query}"]
        *_, rows, plan = answers(statements, t=table or self.file)
        self.assertEqual(rows, [[str(cell) for cell in row] for row in expected])
        lines = "\n".join(" ".join(map(str, row)) for row in plan).splitlines()
        return next(line for line in lines if re.search(r"ScanExec \S*t ", line))

    def assert_skipped(self, line, unit, at_least):
        count = re.search(rf"skipped=\[.*\b{unit}: (\d+)", line)
        self.assertTrue(count and int(count[1]) >= at_least, line)

    def test_the_range_of_wider_keys_skips_blocks(self):
        query = "SELECT count(*), max(note) FROM t JOIN range(25000, 26000) r ON t.id = r.id"
        expected = [[1000, max(map(note, range(25_000, 26_000)))]]
        self.assert_skipped(self.scan_of(query, expected), "row groups", 9)
        self.assert_skipped(self.scan_of(query, expected, "CACHE TABLE t"), "rows", 90_000)

    def test_scattered_keys_skip_rows_before_their_text(self):
        query = "SELECT count(*), min(note) FROM t JOIN range(0, 100000, 200) r ON mixed = r.id"
        expected = [[500, min(note(row) for row in range(ROWS) if row * 7919 % 200 == 0)]]
        self.assert_skipped(self.scan_of(query, expected), "rows", 99_000)
        self.assert_skipped(self.scan_of(query, expected, "CACHE TABLE t"), "rows", 99_000)

    def test_more_keys_than_a_list_takes_prune_folders(self):
        query = "SELECT count(*), max(t.id) FROM t JOIN range(0, 250, 2) r ON day = r.id"
        line = self.scan_of(query, [[50_000, 99_599]], table=self.folder / "days")
        self.assert_skipped(line, "files", 124)

    def test_a_threshold_skips_blocks(self):
        query = "SELECT id, note FROM t ORDER BY id LIMIT 2"
        expected = [[0, note(0)], [1, note(1)]]
        self.assert_skipped(self.scan_of(query, expected), "rows", 50_000)
        self.assert_skipped(self.scan_of(query, expected, "CACHE TABLE t"), "rows", 50_000)

    def test_a_threshold_goes_below_a_join(self):
        query = "SELECT t.id FROM t JOIN range(1, 250) r ON day = r.id ORDER BY t.id LIMIT 1"
        self.assert_skipped(self.scan_of(query, [[400]], "CACHE TABLE t"), "rows", 50_000)

    def test_a_database_gets_a_list(self):
        path = self.folder / "d.sqlite"
        with sqlite3.connect(path) as database:
            database.execute("CREATE TABLE n (k INTEGER)")
            database.executemany("INSERT INTO n VALUES (?)", [[k] for k in range(5000)])
        database.close()
        options = f"url 'jdbc:sqlite:{path}', dbtable 'n'"
        view = f"CREATE OR REPLACE TEMPORARY VIEW t USING jdbc OPTIONS ({options})"
        line = self.scan_of("SELECT sum(k) FROM t JOIN range(3, 10, 3) r ON k = r.id", [[18]], view)
        self.assertRegex(line, r"running=\[.* IN \(3L?, 6L?, 9L?\)")
