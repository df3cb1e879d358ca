"""Files large enough to be read in blocks, and in parts by several threads."""

import csv
import gzip
import io
import random

from csv_case import CsvCase


def random_rows(seed, letters, longest, count):
    rng = random.Random(seed)
    cells = ["a" + "".join(rng.choices(letters, k=rng.randrange(longest))) for _ in range(500)]
    return [[rng.choice(cells)[1:] or "b", str(n), rng.choice(cells)] for n in range(count)]


def as_csv(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


class PartsTest(CsvCase):
    arguments = ("--memory-limit", "32M")

    def assert_reads(self, contents, rows, **options):
        for schema in ["", "a STRING, n INT, b STRING"]:
            found = self.read(contents, schema, inferSchema=True, **options).rows
            self.assertEqual(len(found), len(rows))
            self.assertFalse(
                [pair for pair in zip(found, rows, strict=True) if pair[0] != pair[1]][:1]
            )
            self.assertEqual(self.sql("SELECT count(*) FROM t").rows, [[str(len(rows))]])

    def test_random_cells_in_every_dialect(self):
        rows = random_rows(1, 'abcdefgé😀 ,;"\\\n\r', 24, 15_000)
        self.assert_reads(as_csv(rows), rows, escape='"')
        self.assert_reads(
            as_csv(rows, lineterminator="\r", quoting=csv.QUOTE_ALL), rows, escape='"'
        )
        escaped = as_csv(rows, escapechar="\\", doublequote=False, quoting=csv.QUOTE_ALL)
        self.assert_reads(escaped, rows)
        self.assert_reads(gzip.compress(escaped.encode("utf-16"), 1), rows, encoding="UTF-16")

    def test_values_that_look_like_records(self):
        rows = [["x", str(n), "x,1,y\n" * (n * 997 % 9000 + 1)] for n in range(40)]
        rows[20][2] = "x,1,y\n" * 120_000
        self.assert_reads(as_csv(rows), rows)

    def test_quotes_inside_plain_cells(self):
        rows = [['5"' if n % 7 else "a", str(n), 'b"c' if n % 50 else "d"] for n in range(40_000)]
        self.assert_reads("".join("::".join(row) + "\n" for row in rows), rows, sep="::")
        self.assert_reads("".join(",".join(row) + "\n\n" for row in rows), rows)

    def test_the_first_error_is_reported(self):
        good = '1,"a\nb"\n' * 50_000
        for options in [{"inferSchema": True}, {"schema": "n INT, s STRING"}]:
            with self.fails("line 100001, column 2: expected 2"):
                self.read(
                    good + "2\n" + good + "3\n", query="SELECT max(struct(*)) FROM t", **options
                )

    def test_malformed_records_in_every_part(self):
        text = '1,"a\nb"\n2\n3,"c"d\n' * 40_000
        table = self.read(text, mode="DROPMALFORMED", query="SELECT count(*), max(_c0) FROM t")
        self.assertEqual(table.rows, [["40000", "1"]])

    def test_many_columns(self):
        line = ",".join(map(str, range(5000))) + "\n"
        table = self.read(line * 40, inferSchema=True, query="SELECT sum(_c4999) FROM t")
        self.assertEqual(table.rows, [[str(4999 * 40)]])

    def test_a_compressed_file_larger_than_memory(self):
        member = gzip.compress(f"1,{'x' * 97}\n".encode() * 10_000)
        query = "SELECT sum(_c0), sum(length(_c1)) FROM t"
        self.assertEqual(self.detect(member * 64, query=query).rows, [["640000", "62080000"]])
        with self.fails(r"FAILED_READ_FILE.*\.csv"):
            self.detect((member * 2)[:-20], query=query)
