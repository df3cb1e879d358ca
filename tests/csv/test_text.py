"""The `text` source."""

import gzip
import random

from csv_case import CsvCase


class TextTest(CsvCase):
    def lines(self, contents, **options):
        return [row[0] for row in self.read(contents, using="text", **options).rows]

    def test_lines(self):
        self.assertEqual(self.lines("\ufeffa\r\nb\rc\n\nd"), ["a", "b", "c", "", "d"])
        self.assertEqual(self.lines("a\r"), ["a"])
        self.assertEqual(self.lines(""), [])
        self.assertEqual(self.lines("a;b\n;", lineSep=";"), ["a", "b\n"])
        self.assertEqual(self.lines("é\n".encode("cp1252"), encoding="cp1252"), ["é"])
        with self.fails("line 2, column 1: the text is not UTF-8"):
            self.lines(b"a\n\xe9\n")

    def test_by_path(self):
        for path in [self.file("a\n", ".txt"), self.file(gzip.compress(b"a\n"), ".log.gz")]:
            self.assert_table(self.by_path(path), "value:string", [["a"]])

    def test_lines_across_blocks_and_parts(self):
        rng = random.Random(1)
        text = "".join(rng.choices(["é", "some words", "😀", "|", "\r\n", "\r", "\n"], k=300_000))
        text += "x" * 600_000
        self.assertTrue(self.lines(text) == text.splitlines())
        self.assertTrue(self.lines(text, lineSep="||") == text.split("||"))
        self.assertTrue(self.lines(gzip.compress(text.encode(), 1), wholetext=True) == [text])

    def test_writing(self):
        query = "VALUES ('a'), (NULL), ('b')"
        self.assertEqual(self.written(query, "text"), b"a\n\nb\n")
        compressed = self.written(query, "text", lineSep=";", compression="gzip")
        self.assertEqual(gzip.decompress(compressed), b"a;;b;")
        for query in ["SELECT 1", "SELECT 'a', 'b'"]:
            with self.fails("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"):
                self.write(query, "text")
