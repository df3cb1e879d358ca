"""Spark's options for reading. tests/sql/sources has the commonest."""

from csv_case import CsvCase

BAD = '1,2\n3\n4,5,6\nx,7\n8,"9\n10,11\n'


class OptionsTest(CsvCase):
    def test_records(self):
        for text, options, rows in [
            ("a||b|c\n||\n", {"sep": "||"}, [["a", "b|c"], [None, None]]),
            ("a→b\n", {"sep": "→"}, [["a", "b"]]),
            ("a\tb\n\t\n", {"using": "tsv"}, [["a", "b"], [None, None]]),
            ('a,b\n;"c;",d;', {"lineSep": ";"}, [["a", "b\n"], ["c;", "d"]]),
            ("a,b<br>c,<d", {"lineSep": "<br>"}, [["a", "b"], ["c", "<d"]]),
            ('"a,b"\0\n', {"quote": ""}, [['"a', 'b"\0']]),
            ('#"x\n#,\na,5"\n', {"comment": "#"}, [["a", '5"']]),
            ('"a""b","c\\"d","e\\\\f","g\\h",i\\j\n', {}, [['a"b', 'c"d', "e\\f", "g\\h", "i\\j"]]),
            ('a,"",\n', {}, [["a", "", None]]),
            ('a,"",\n', {"nullValue": ""}, [["a", None, None]]),
            ('"",NA,"NA"\n', {"nullValue": "NA", "emptyValue": "E"}, [["E", None, None]]),
            ("é,😀\n".encode("utf-16"), {"encoding": "UTF-16"}, [["é", "😀"]]),
        ]:
            with self.subTest(text):
                self.assertEqual(self.read(text, **options).rows, rows)

    def test_values(self):
        for cell, kind, options, value in [
            ("-999", "INT", {"nullValue": "-999"}, None),
            (" 007 ", "INT", {}, "7"),
            ("nn", "DOUBLE", {"nanValue": "nn"}, "NaN"),
            ("-Inf", "FLOAT", {}, "-Infinity"),
            ('"1,234.5"', "DECIMAL(6,2)", {}, "1234.50"),
            ('"1.234,5"', "DECIMAL(6,2)", {"decimalSeparator": ","}, "1234.50"),
            ("2024-02-01", "DATE", {"dateFormat": "yyyy-dd-MM"}, "2024-01-02"),
            (
                "1.2.2024 3h",
                "TIMESTAMP",
                {"timestampFormat": "d.M.yyyy H'h'"},
                "2024-02-01 03:00:00",
            ),
            ("2024-01-31 10:00:00", "TIMESTAMP", {"timeZone": "Asia/Tokyo"}, "2024-01-31 01:00:00"),
        ]:
            with self.subTest(cell):
                self.assertEqual(self.read(cell, f"v {kind}", **options).rows, [[value]])

    def test_a_value_that_does_not_fit_is_an_error(self):
        for cell, kind in [
            ("128", "TINYINT"),
            ("1.5", "INT"),
            ('"1,5"', "DECIMAL(5,2)"),
            ("1000", "DECIMAL(5,2)"),
            ("31/01/2024", "DATE"),
            ("2024-01-31 10:00:00Z", "TIMESTAMP_NTZ"),
        ]:
            with self.subTest(cell), self.fails("csv, line 2, column 3: .* in the column `v`"):
                self.read(f"a,\nb,{cell}\n", f"s STRING, v {kind}")

    def test_permissive(self):
        table = self.read(BAD, "a INT, b INT, _corrupt_record STRING", mode="permissive")
        self.assertEqual(
            table.rows,
            [
                ["1", "2", None],
                ["3", None, "3"],
                ["4", "5", "4,5,6"],
                [None, "7", "x,7"],
                ["8", "9", '8,"9'],
                ["10", "11", None],
            ],
        )
        self.assertEqual(self.sql("SELECT count(_corrupt_record) FROM t").rows, [["4"]])
        table = self.read("1,2\n3\n", mode="PERMISSIVE", columnNameOfCorruptRecord="bad")
        self.assert_table(
            table, "_c0:string _c1:string bad:string", [["1", "2", None], ["3", None, "3"]]
        )

    def test_dropping_does_not_depend_on_the_columns_read(self):
        self.assertEqual(
            self.read(BAD, "a INT, b INT", mode="DROPMALFORMED").rows, [["1", "2"], ["10", "11"]]
        )
        self.assertEqual(self.sql("SELECT b FROM t").rows, [["2"], ["11"]])
        self.assertEqual(self.sql("SELECT count(*) FROM t").rows, [["2"]])
        table = self.read("1,2\nx\n", mode="DROPMALFORMED", inferSchema=True)
        self.assert_table(table, "_c0:int _c1:int", [["1", "2"]])

    def test_errors(self):
        for text, options, message in [
            (BAD, {"query": "SELECT count(*) FROM t"}, "line 2, column 2: expected 2 values"),
            ('"a\nb"\n', {"multiLine": False}, "a quote is never closed"),
            ("a\n1\n", {"schema": "b INT", "header": True, "enforceSchema": False}, "header"),
            (b"a\n\x81\n", {"encoding": "windows-1252"}, "line 2, column 1: .*`encoding`"),
            ("a\n".encode("utf-16")[:-1], {"encoding": "UTF-16"}, "`encoding`"),
            ("a\n", {"encoding": "klingon"}, "`encoding`"),
            ("a\n", {"mode": "lenient"}, "`mode`"),
            ("a\n", {"sep": ""}, "`sep`"),
            ("a\n", {"locale": "de-DE"}, "decimalSeparator"),
            ("a\n", {"unescapedQuoteHandling": "SKIP_VALUE"}, "no option"),
        ]:
            with self.subTest(options), self.fails(message):
                self.read(text, **options)
