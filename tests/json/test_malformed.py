"""Bad records: an error with its place, unless the mode says otherwise."""

import gzip
import json
import random

from json_case import JsonCase, lines

BAD = ['{"a":', '{"a":"open', "[INFO] started", "12", '{"a":1,}', '{"a":01}', "{"]


class Malformed(JsonCase):
    def test_errors_name_the_place(self):
        for text, expected in [
            ('{"a":1}\n{"a" 2}', "line 2, column 6: expected `:`"),
            ('{"a":1}\n{"é":tru}\n', "line 2, column 6: this is not"),
            ('[{"a":1}\n {"a":2}]', "line 2, column 2: expected `,` or `]`"),
            ('[{"a":1},2]', "line 1, column 10: a record must be an object"),
            ('{"a":"\\x"}', "line 1, column 6: a string holds an invalid escape"),
            ('{"a":1} x', "line 1, column 9: a record must be an object"),
            ('{"a":1,"a":2}', "line 1, column 12: the key `a` appears twice"),
        ]:
            with self.subTest(text):
                self.assertIn("t.json, " + expected, self.message(text))

    def test_first_error_of_a_large_file(self):
        good = lines([{"a": 1}] * 50_000)
        self.assertIn("line 50001, column 2", self.message(good + "{x\n" + good + "{y\n" + good))

    def test_value_of_another_type(self):
        message = self.message('{"a":1}\n{"a":200}', schema="a TINYINT")
        self.assertIn("line 2, column 6: in `a`, 200 is not a value of the type TINYINT", message)

    def test_every_truncation_is_an_error(self):
        text = '[{"a":[1.5,true],"b":"x\\n"},\n{}]'
        for size in range(1, len(text)):
            with self.subTest(text[:size]):
                self.assertIn("cut short", self.message(text[:size], schema="b STRING"))
        self.assertIn("t.json", self.message(gzip.compress(text.encode())[:-5]))

    def test_damaged_texts_agree_with_python(self):
        rng = random.Random(3)
        sample = '{"a":[1,-0.5e3,{"b":null}], "c\\"":"x\\\\}", "d" : {"e":[[],true]},"f":10.25}'
        decoder = json.JSONDecoder(strict=False)

        def damaged():
            text = list(sample)
            for _ in range(rng.randrange(1, 4)):
                at = rng.randrange(1, len(text))
                text[at : at + rng.randrange(3)] = rng.choice(["", *'{}[],:"\\ 01.-e'])
            return "".join(text)

        def is_json(text):
            try:
                return bool(decoder.raw_decode(text))
            except ValueError:
                return False

        texts = [damaged() for _ in range(20_000)]
        sql = "SELECT json_object_keys(v) IS NOT NULL FROM t"
        rows = self.rows(lines({"v": text} for text in texts), sql)
        pairs = zip(texts, rows, strict=True)
        self.assertEqual([text for text, row in pairs if is_json(text) != (row == ["true"])], [])

    def test_depth_limit(self):
        def nested(depth):
            return '{"a":' * depth + "1" + "}" * depth

        self.assertEqual(self.rows(nested(1000), "SELECT a.a IS NULL FROM t"), [["false"]])
        self.assertIn("1,000 levels", self.message(nested(1001)))
        self.assertIn("1,000 levels", self.message('{"a":' + "[" * 1_000_000))

    def test_bad_lines_among_many(self):
        rng = random.Random(2)
        rows = [[rng.choice(BAD), None] if i % 997 == 0 else [None, str(i)] for i in range(90_000)]
        text = "".join((bad or f'{{"a":{a}}}') + "\n" for bad, a in rows)
        self.assertTrue(self.rows(text, mode="PERMISSIVE") == rows)
        good = [[a] for _, a in rows if a]
        self.assertTrue(self.rows(text, mode="dropmalformed") == good)

    def test_open_array_spares_later_lines(self):
        text = '[{"a":1}\n{"a":2}\n{"a":3}\n'
        self.assertEqual(self.rows(text, mode="DROPMALFORMED"), [["1"], ["2"], ["3"]])

    def test_bad_pretty_record(self):
        records = [{"a": i, "in": [{"a": -1}]} for i in range(3)]
        for text in (
            json.dumps(records, indent=2),
            "\n".join(json.dumps(r, indent=2) for r in records),
        ):
            damaged = text.replace('"a": 1,', '"a": ?,')
            rows = self.rows(damaged, "SELECT a FROM t", mode="PERMISSIVE")
            self.assertEqual(rows, [["0"], [None], ["2"]])

    def test_modes_do_not_depend_on_the_columns_read(self):
        text, schema = '{"a":1,"b":"x"}\n{"a":2,"b":2}', "a INT, b INT"
        self.assertEqual(self.rows(text, "SELECT a FROM t", schema, mode="DROPMALFORMED"), [["2"]])
        options = {"mode": "PERMISSIVE", "columnNameOfCorruptRecord": "bad"}
        rows = self.rows(text, "SELECT bad FROM t", schema + ", bad STRING", **options)
        self.assertEqual(rows, [['{"a":1,"b":"x"}'], [None]])

    def test_last_repeated_key_on_request(self):
        rows = self.rows('{"s":{"x":1},"s":{"y":2}}', mode="PERMISSIVE")
        self.assertEqual(rows, [['{"x":null,"y":2}']])
