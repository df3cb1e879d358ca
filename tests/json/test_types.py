"""Inferred and declared types."""

import json
import random

from json_case import JsonCase, lines

# A field's values, its type, and its cells.
FIELDS = [
    (["1", "-9223372036854775808"], "bigint", None),
    (["1", "9223372036854775808"], "decimal(20,0)", None),
    (["1", "2.5", "1e3"], "double", ["1.0", "2.5", "1000.0"]),
    (["NaN", "0.10000000000000001"], "double", ["NaN", "0.1"]),
    (["0.100000000000000005551"], "double", ["0.1"]),
    (["9007199254740993", "0.5"], "decimal(21,1)", ["9007199254740993.0", "0.5"]),
    (["3.14159265358979323846"], "decimal(21,20)", None),
    (["1" + "23456789" * 5], "string", None),
    (["1e400", "1.50"], "string", None),
    (["1.50", "true", '{"x": [1, 2.50]}', "[ ]"], "string", None),
    (['""', "1"], "string", ["", "1"]),
    (["null"], "string", [None]),
    (["[]", "[null]"], "array<string>", None),
    (['"\\u00e9\\ud83d\\ude00"', '"2024-01-02"'], "string", ["é😀", "2024-01-02"]),
    (
        ['{"b":1}', '{"a":[true]}'],
        "struct<a:array<boolean>,b:bigint>",
        ['{"a":null,"b":1}', '{"a":[true],"b":null}'],
    ),
]


class Types(JsonCase):
    def types(self, *arguments, **options):
        return {c["name"]: c["type"] for c in self.query(*arguments, **options)["columns"]}

    def test_most_specific_supertype(self):
        for values, type_name, cells in FIELDS:
            with self.subTest(values):
                result = self.query("".join(f'{{"v":{value}}}\n' for value in values))
                self.assertEqual(result["columns"], [{"name": "v", "type": type_name}])
                self.assertEqual([row[0] for row in result["rows"]], cells or values)

    def test_last_row_counts(self):
        text = lines([{"b": 1, "a": 2}] * 60_000 + [{"a": "x", "b": 0.5, "C": True}])
        found = self.types(text, "SELECT * FROM t LIMIT 0")
        self.assertEqual(list(found.items()), [("C", "boolean"), ("a", "string"), ("b", "double")])

    def test_numbers_read_exactly(self):
        rng = random.Random(1)
        records = [
            {
                "i": rng.randrange(-(10 ** (n % 19)), 10 ** (n % 19)),
                "r": round(rng.uniform(-1, 1) * 10 ** rng.randrange(-6, 15), rng.randrange(1, 18)),
            }
            for n in range(5000)
        ]
        found = [{"i": int(i), "r": float(r)} for i, r in self.rows(lines(records))]
        self.assertTrue(found == records)

    def test_options_of_inference(self):
        text = '{"n":1.50,"t":"2024-01-02T03:04:05Z","e":null}'
        self.assertEqual(self.types(text, prefersDecimal="true")["n"], "decimal(3,2)")
        self.assertEqual(self.types(text, inferTimestamp="true")["t"], "timestamp")
        self.assertNotIn("e", self.types(text, dropFieldIfAllNull="true"))
        self.assertEqual(self.rows(text, "SELECT n FROM t", primitivesAsString="true"), [["1.50"]])
        self.assertIn("locale", self.message(text, locale="de"))

    def test_declared_schema(self):
        text = '{"m":{"x":1,"y":null},"d":"29.02.2024","n":12345678901234567890.125,"other":[{}]}'
        schema = "m MAP<STRING, INT>, d DATE, n DECIMAL(25,3), absent ARRAY<STRUCT<a: INT>>"
        self.assertEqual(
            self.rows(text, schema=schema, dateFormat="dd.MM.yyyy"),
            [['{"x":1,"y":null}', "2024-02-29", "12345678901234567890.125", None]],
        )

    def test_only_used_fields_are_converted(self):
        text, schema = '{"a":"x","s":{"b":1,"c":"x"}}', "a INT, s STRUCT<b: INT, c: INT>"
        self.assertEqual(self.rows(text, "SELECT s.b FROM t", schema), [["1"]])

    def test_names_that_differ_in_case(self):
        text = json.dumps({"id": 1, "ID": 2, "s": {"id": 3, "ID": 4}, "": 5})
        self.assertEqual(self.rows(text), [["5", "2", "1", '{"ID":4,"id":3}']])
        self.assertIn("ambiguous", self.message(text, "SELECT id FROM t"))
        self.assertIn("More than one field", self.message(text, "SELECT s.id FROM t"))
        sql = "SELECT big, small, CAST(s AS STRUCT<x: INT, y: INT>).y FROM t AS u(e, big, small, s)"
        self.assertEqual(self.rows(text, sql), [["2", "1", "3"]])
        self.assertEqual(self.rows(text, "SELECT id FROM t", "ID INT"), [["2"]])
