"""What need not be read is ruined, so that a query fails if it reads it."""

import pyarrow as pa
import pyarrow.parquet as pq
from harness import ParquetTest, files_in

NAN = float("nan")


def ruin_chunk(path, group, leaf):
    chunk = pq.read_metadata(path).row_group(group).column(leaf)
    with path.open("r+b") as file:
        file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)


def ruin_string(path, text):
    """Makes it longer than its page."""
    stored = len(text).to_bytes(4, "little") + text.encode()
    path.write_bytes(path.read_bytes().replace(stored, b"\xff" * 4 + text.encode()))


class Skipping(ParquetTest):
    def test_row_groups(self):
        path = self.save({"n": range(6)}, row_group_size=2)
        ruin_chunk(path, 1, 0)
        self.view(path)
        self.assertEqual(self.rows("SELECT sum(n) FROM t WHERE n < 2 OR n = 5"), [["6"]])
        self.assertEqual(self.rows("SELECT count(*) FROM t"), [["6"]])
        self.assert_error("SELECT * FROM t WHERE n = 3", "FAILED_READ_FILE", str(path))

    def test_pages(self):
        columns = {
            "s": [f"row {i:03}" for i in range(300)],
            "n": [i % 2 + i // 299 for i in range(300)],
        }
        options = {"max_rows_per_page": 100, "use_dictionary": False, "compression": "none"}
        for has_index in [False, True]:
            path = self.save(columns, write_page_index=has_index, **options)
            ruin_string(path, "row 150")
            self.view(path)
            self.assertEqual(self.rows("SELECT s FROM t WHERE n = 2"), [["row 299"]])
            self.assert_error("SELECT s FROM t WHERE n = 1", "FAILED_READ_FILE")
            by_index = self.answer("SELECT count(*) FROM t WHERE s < 'row 007' OR s > 'row 290'")
            self.assertEqual(by_index.get("rows"), [["16"]] if has_index else None)

    def test_leaves(self):
        path = self.save({"p": [{"a": 1, "b": 2}, None], "l": [[{"a": 3, "b": 4}], []]})
        ruin_chunk(path, 0, 0)
        ruin_chunk(path, 0, 2)
        self.view(path)
        self.assertEqual(self.rows("SELECT p.b, l.b FROM t"), [["2", "[4]"], [None, "[]"]])
        self.assert_error("SELECT p FROM t", "FAILED_READ_FILE")

    def test_statistics_lose_no_row(self):
        long = "é" * 40
        columns = {
            "n": pa.array([1, 2, 3, 4_000_000_000, None, None, 5, 6], pa.uint32()),
            "d": [0, NAN, -0.0, -1, None, 5, NAN, NAN],
            "s": ["a", "é", "", "b", None, "ba", long + "a", long + "\U0010ffff"],
        }
        without = self.save(columns, write_statistics=False)
        others = [
            self.save(columns, row_group_size=2),
            self.save(columns, max_rows_per_page=2, write_page_index=True),
            *files_in(self.write(f"SELECT * FROM parquet.`{without}`")),
        ]
        for condition in [
            "n > 3", "n = 2", "n IS NULL", "n IN (1, 3)", "n = 1 OR s = 'ba'", "d > 100", "d = 0",
            "d = double('NaN')", "d <= double('NaN')", "d IS NOT NULL", "s > 'z'", "s LIKE 'b%'",
            "s <= ''", f"s = '{long}a'", f"s > '{long}b'",
        ]:  # fmt: skip
            expected = self.rows(f"SELECT * FROM parquet.`{without}` WHERE {condition}")
            self.assertTrue(expected, condition)
            for path in others:
                found = self.rows(f"SELECT * FROM parquet.`{path}` WHERE {condition}")
                self.assertEqual(found, expected, condition)
