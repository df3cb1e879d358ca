"""Types, and the values that are read as them."""

import datetime
import random
import re

from csv_case import CsvCase


class InferenceTest(CsvCase):
    def column(self, cells, **options):
        table = self.detect("c\n" + "\n".join(cells), sep=";", **options)
        return table.columns.removeprefix("c:"), [row[0] for row in table.rows]

    def test_the_narrowest_type_that_loses_nothing(self):
        for cells, kind, values in [
            (["TRUE", "false", "True"], "boolean", ["true", "false", "true"]),
            (["1", "2147483647", "-2147483648"], "int", None),
            (["1", "2147483648"], "bigint", None),
            (["1", "-9223372036854775808"], "bigint", None),
            (["1", "9223372036854775808"], "decimal(38,0)", None),
            (["1", "1e3", "NaN", "-inf"], "double", ["1.0", "1000.0", "NaN", "-Infinity"]),
            (["1 234", "(5)"], "int", ["1234", "-5"]),
            (["1,23,456.5", "1'000"], "double", ["123456.5", "1000.0"]),
            (["2024-02-29", "0001-01-01"], "date", None),
            (["01/02/2024", "13/02/2024"], "date", ["2024-02-01", "2024-02-13"]),
            (
                ["1/2/2024 12:05 AM", "2/13/2024"],
                "timestamp",
                ["2024-01-02 00:05:00", "2024-02-13 00:00:00"],
            ),
            (
                ["2024-01-31", "2024-01-31T10:00:00.25+01:00"],
                "timestamp",
                ["2024-01-31 00:00:00", "2024-01-31 09:00:00.25"],
            ),
        ]:
            with self.subTest(cells):
                self.assertEqual(self.column(cells), (kind, values or cells))

    def test_what_would_lose_or_is_ambiguous_stays_text(self):
        for cells in [
            ["1", "007"],
            ["1", "-01.5"],
            ["1", "1" * 39],
            ["1", "1e999"],
            ["1", "1.2.3"],
            ["1", "-"],
            ["1", "5 kg"],
            ["+4915112345678"],
            ["(1)", "(2)"],
            ["$1", "€2"],
            ["1.234", "2.500"],
            ["2024-02-29", "2023-02-29"],
            ["2024-01-31", "2024-00-10"],
            ["2024-01-31", "2024-01-31 24:00:00"],
            ["01/02/2024", "03/04/2024"],
            ["13/02/2024", "02/13/2024"],
            ["13/02/24"],
        ]:
            with self.subTest(cells):
                self.assertEqual(self.column(cells), ("string", cells))

    def test_an_option_or_another_column_settles_a_doubt(self):
        self.assertEqual(self.column(["1.234"], decimalSeparator=","), ("int", ["1234"]))
        self.assertEqual(self.column(["1.234"], decimalSeparator="."), ("double", ["1.234"]))
        self.assertEqual(
            self.column(["03/04/2024"], dateFormat="dd/MM/yyyy"), ("date", ["2024-04-03"])
        )
        self.assertEqual(self.detect("a;b\n1,234;2,5\n").rows, [["1.234", "2.5"]])

    def test_without_detection_only_sparks_spellings_count(self):
        table = self.read('"1,234",13/01/2024,1.5,2024-01-31\n', inferSchema=True)
        self.assertEqual(table.columns, "_c0:string _c1:string _c2:double _c3:date")

    def test_the_last_row_counts(self):
        text = "a,b,c\n" + "1,2,2024-01-31\n" * 60_000 + "1.5,x,2024-01-31 10:00:00"
        table = self.detect(text, query="SELECT sum(a) a, max(b) b, max(c) c FROM t")
        self.assert_table(
            table, "a:double b:string c:timestamp", [["60001.5", "x", "2024-01-31 10:00:00"]]
        )

    def test_random_short_cells_match_the_grammar(self):
        rng = random.Random(1)
        cells = ["".join(rng.choices("0012.-", k=rng.randint(1, 9))) for _ in range(1500)]
        for first, pattern in [
            ("1", r"-?(0|[1-9]\d*)"),
            ("1.5", r"-?((0|[1-9]\d*)(\.\d*)?|\.\d+)"),
        ]:
            table = self.read(
                ",".join([first] * len(cells)) + "\n" + ",".join(cells) + "\n", inferSchema=True
            )
            kind = "int" if first == "1" else "double"
            for cell, column, value in zip(
                cells, table.columns.split(), table.rows[1], strict=True
            ):
                self.assertEqual(column.endswith(kind), bool(re.fullmatch(pattern, cell)), cell)
                if column.endswith(kind):
                    self.assertEqual(float(value), float(cell))

    def test_short_cuts_agree_with_cast(self):
        rng = random.Random(1)

        def whole(most):
            return rng.choice(["", "-"]) + str(rng.randrange(10 ** rng.randint(1, most)))

        def real(most, most_scale):
            return (
                whole(most) + "." + "".join(rng.choices("0123456789", k=rng.randint(1, most_scale)))
            )

        def day():
            return datetime.date.fromordinal(rng.randrange(600_000, 800_000)).isoformat()

        def time():
            clock = ":".join(f"{rng.randrange(limit):02}" for limit in (24, 60, 60))
            fraction = rng.choice(["", ".5", ".123456", ".123456789"])
            return (
                day() + rng.choice(" T") + clock + fraction + rng.choice(["", "Z", "+01", "-05:30"])
            )

        kinds = {
            "SMALLINT": lambda: whole(4),
            "BIGINT": lambda: whole(18),
            "DOUBLE": lambda: real(10, 16),
            "FLOAT": lambda: real(6, 12),
            "DECIMAL(12,3)": lambda: real(8, 4),
            "DECIMAL(38,10)": lambda: real(17, 11),
            "DATE": day,
            "TIMESTAMP": time,
        }
        self.sql("SET TIME ZONE 'America/New_York'")
        self.addCleanup(self.sql, "SET TIME ZONE 'UTC'")
        for kind, make in kinds.items():
            text = "".join("{0},{0}\n".format(make()) for _ in range(10_000))
            query = f"SELECT * FROM t WHERE NOT v <=> CAST(s AS {kind})"
            with self.subTest(kind):
                self.assertEqual(self.read(text, f"v {kind}, s STRING", query=query).rows, [])
