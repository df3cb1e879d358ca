"""What is written, and that it reads back."""

import gzip
import random

from csv_case import CsvCase, literal

TYPED = """SELECT true, 1Y, 2S, 3, 4L, 1.5F, 1e10, double('NaN'), 1.50, date'2024-01-31',
    timestamp'2024-01-31 10:00:00.123', timestamp'1800-01-31 10:00:00.123456',
    timestamp_ntz'2024-01-31 10:00:00.000001', INTERVAL 1 DAY"""


def values(rows):
    return "VALUES " + ", ".join(f"({', '.join(map(literal, row))})" for row in rows)


class WritingTest(CsvCase):
    def test_defaults(self):
        query = values([[None, "", " x ", 'q"q', "b\\s", "a,b", "#h"]])
        self.assertEqual(self.written(query), b',""," x ","q\\"q",b\\s,"a,b",#h\n')
        self.assertEqual(
            self.written(TYPED),
            b"true,1,2,3,4,1.5,1.0E10,NaN,1.50,2024-01-31,2024-01-31T10:00:00.123Z,"
            b"1800-01-31T10:00:00.123456Z,2024-01-31T10:00:00.000001,INTERVAL '1' DAY\n",
        )

    def test_options(self):
        query = """SELECT 'é"' a, 1.5 b, date'2024-01-31' c, int(NULL) d"""
        for options, text in [
            ({"header": True, "escape": '"'}, 'a,b,c,d\n"é""",1.5,2024-01-31,\n'),
            ({"quoteAll": True, "quote": "'"}, "'é\"','1.5','2024-01-31',\n"),
            ({"escapeQuotes": False, "sep": "||", "lineSep": "\r\n"}, 'é"||1.5||2024-01-31||\r\n'),
            (
                {"decimalSeparator": ",", "dateFormat": "d.M.y", "nullValue": "NA"},
                '"é\\"","1,5",31.1.2024,NA\n',
            ),
        ]:
            with self.subTest(options):
                self.assertEqual(self.written(query, **options).decode(), text)
        compressed = self.written("SELECT 'é'", compression="gzip", encoding="ISO-8859-1")
        self.assertEqual(gzip.decompress(compressed), b"\xe9\n")
        self.assertEqual(self.written("SELECT 1 a WHERE false", header=True), b"a\n")

    def test_every_type_reads_back(self):
        self.sql("SET TIME ZONE 'Europe/Paris'")
        self.addCleanup(self.sql, "SET TIME ZONE 'UTC'")
        schema = ", ".join(
            f"c{n} {row[1]}" for n, row in enumerate(self.sql(f"DESCRIBE QUERY {TYPED}").rows)
        )
        self.assertEqual(self.read(self.write(TYPED), schema).rows, self.sql(TYPED).rows)

    def test_random_strings_read_back(self):
        rng = random.Random(1)

        def cell():
            text = "".join(rng.choices("a ,|\t\"'\\#\n\r\ufeff", k=rng.randrange(5)))
            return None if rng.random() < 0.2 else text

        for width in (1, 3):
            rows = [[cell() for _ in range(width)] for _ in range(300)]
            for options in [
                {},
                {"escape": '"', "header": True, "compression": "zstd"},
                {"sep": "||", "quote": "'", "comment": "#"},
                {"using": "tsv", "quoteAll": True, "lineSep": "\r\n"},
                {"nullValue": "NULL", "escapeQuotes": False, "encoding": "UTF-16LE"},
            ]:
                with self.subTest(width=width, **options):
                    self.assertEqual(
                        self.read(self.write(values(rows), **options), **options).rows, rows
                    )

    def test_what_would_be_lost_is_refused(self):
        for query, options, message in [
            ("SELECT array(1)", {}, "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"),
            ("SELECT x'00'", {}, "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"),
            ("SELECT 'NA'", {"nullValue": "NA"}, "would read back as NULL"),
            ("SELECT 'a,b'", {"quote": ""}, "needs quotes"),
            ("SELECT '😀'", {"encoding": "ISO-8859-1"}, "cannot be written in the encoding"),
            ("SELECT string(x'41ff')", {}, "is not UTF-8"),
            ("SELECT string(x'41ff')", {"using": "text"}, "is not UTF-8"),
            ("SELECT 1", {"detect": True}, "`detect`"),
            ("SELECT 1", {"extension": "/x"}, "`extension`"),
        ]:
            with self.subTest(query), self.fails(message):
                self.write(query, **options)
